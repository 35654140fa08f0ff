"""How a run scales with Ray replicas, for a function that takes a fixed time. Prints one line for each count."""

import sys
import tempfile
import time
from pathlib import Path

ITEMS, SECONDS = 240, 1.0


def measure(folder):
    from ray.cluster_utils import Cluster

    import markscheme

    (folder / "slow.py").write_text(
        f"import time\n\ndef reply(prompt):\n    time.sleep({SECONDS})\n    return 'A'\n"
    )
    (folder / "quiz.csv").write_text(
        "id,question,A,B,answer\n"
        + "".join(f"q{n},Question {n}?,x,y,A\n" for n in range(ITEMS))
    )
    node = {
        "num_cpus": 4,
        "node_ip_address": "127.0.0.1",
        "object_store_memory": 100 << 20,
    }
    cluster = Cluster(
        initialize_head=True, head_node_args=node | {"include_dashboard": False}
    )
    try:
        cluster.add_node(**node)
        times = {}
        for replicas in (1, 8):
            began = time.monotonic()
            where = {
                "ray": cluster.address,
                "replicas": replicas,
                "out": folder / f"results-{replicas}",
                "progress": False,
            }
            assert (
                markscheme.run(
                    folder / "quiz.csv", model=f"python/{folder}/slow.py:reply", **where
                )
                .runs[0]
                .complete
            )
            times[replicas] = time.monotonic() - began
            print(
                f"{replicas} replicas: {times[replicas]:.1f} s, {times[1] / times[replicas]:.2f} times as fast as one"
            )
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]))
    else:
        sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
        from isolated import run_isolated

        with tempfile.TemporaryDirectory() as scratch:
            done = run_isolated(__file__, scratch, home=scratch)
        print(done.stdout or done.stderr, end="")
        sys.exit(done.returncode)
