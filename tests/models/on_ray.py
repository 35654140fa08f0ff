"""The part of test_ray.py that runs beside a real two-node cluster. It prints what happened as JSON."""

import json
import os
import socket
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from ray.cluster_utils import Cluster

import markscheme


def replies(folder):
    with (
        suppress(sqlite3.Error),
        closing(
            sqlite3.connect(f"file:{folder}/results.sqlite?mode=ro", uri=True)
        ) as database,
    ):
        return database.execute("SELECT count(*) FROM replies").fetchone()[0]
    return 0


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    home = Path.cwd()
    os.chdir(
        "/"
    )  # the workers start elsewhere, so they cannot import the driver's files
    node = {
        "num_cpus": 1,
        "num_gpus": 0,
        "node_ip_address": "127.0.0.1",
        "object_store_memory": 100 << 20,
    }
    cluster = Cluster(
        initialize_head=True, head_node_args=node | {"include_dashboard": False}
    )
    seen = {}
    try:
        second = cluster.add_node(**node)
        os.chdir(home)
        on_ray = {"ray": cluster.address, "progress": False}

        try:
            markscheme.run(
                "quiz", model="python/sitter:reply", out="none", gpus=1, **on_ray
            )
        except markscheme.InputError as error:
            seen["no gpus"] = str(error)
        try:
            markscheme.run(
                "quiz", model="hf/./absent", out="none", replicas=1, **on_ray
            )
        except markscheme.InputError as error:
            seen["no model"] = str(error)
        markscheme.run("quiz", model="python/sitter:reply", out="function", **on_ray)

        def remove_midway():
            while replies("cluster") < 6:
                time.sleep(0.01)
            cluster.remove_node(second, allow_graceful=False)
            seen["removed at"] = replies("cluster")

        threading.Thread(target=remove_midway, daemon=True).start()
        markscheme.run(
            "exam",
            model="diffusers/tiny",
            model_options={"steps": 40},
            repeats=5,
            out="cluster",
            **on_ray,
        )
        seen["replies"] = replies("cluster")
    finally:
        cluster.shutdown()
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
