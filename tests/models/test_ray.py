"""Local models on a real two-node Ray cluster, in a network namespace that has only loopback."""

import asyncio
import json
from pathlib import Path

import pytest
from helpers import drawing_exam, quiz, rows, write
from isolated import can_isolate, run_isolated
from tiny_models import save_diffusion

import markscheme
from markscheme.models.local import fingerprint
from markscheme.models.replica import Replica

pytestmark = pytest.mark.full

SITTER = """
import os, time, ray, words

def reply(prompt):
    if prompt.id == "q3":
        os._exit(1)
    time.sleep(0.2)
    return f"Asked on {ray.get_runtime_context().get_node_id()[:8]}.\\n{words.ANSWER}"
"""


def test_a_cluster_gives_what_one_machine_gives_though_a_node_is_lost(
    tmp_path, monkeypatch, start
):
    pytest.importorskip("ray")
    if not can_isolate():
        pytest.skip("needs unshare and ip, and the right to make a network namespace")
    write("quiz/exam.yaml", quiz(12).read_text())
    write("sitter.py", SITTER)
    write("words.py", "ANSWER = 'Answer: A'")
    drawing_exam(6)
    save_diffusion("tiny")
    done = run_isolated(Path(__file__).with_name("on_ray.py"), home=tmp_path)
    assert done.returncode == 0, done.stderr[-3000:]
    seen = json.loads(done.stdout.splitlines()[-1])
    assert (
        "room for 0 replicas" in seen["no gpus"]
        and "could not be loaded" in seen["no model"]
    )

    sat = rows("id", "correct", "reply", "error", folder="function")
    assert [(name, error[:10]) for name, correct, _, error in sat if not correct] == [
        ("q3", "3 replicas")
    ]
    assert len({reply for _, _, reply, _ in sat if reply}) == 2

    assert (
        6 <= seen["removed at"] < seen["replies"] == 30
        and "replica of diffusers/tiny was lost" in done.stderr
    )
    same = {
        "model": "diffusers/tiny",
        "model_options": {"steps": 40, "device": "cpu"},
        "repeats": 5,
    }
    # The number of threads decides the order of sums, and so now and then a pixel's last bit.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    local = start(
        "run",
        "exam",
        "--model",
        "diffusers/tiny",
        "--repeats",
        5,
        "--model-option",
        "steps=40",
        "--model-option",
        "device=cpu",
    )
    assert local.communicate() and local.returncode == 0
    assert rows("id", "repeat", "image", folder="cluster") == rows(
        "id", "repeat", "image"
    )
    assert len(set(rows("image"))) == 30
    assert (
        markscheme.run("exam", out="cluster", dry_run=True, **same).needed[0].calls == 0
    )


def test_a_worker_takes_in_weights_that_it_lacks(monkeypatch):
    monkeypatch.setenv(
        "OMP_NUM_THREADS", "2"
    )  # restored afterwards, since a replica sets it
    write("model/unet/weights.bin", b"0123456789")
    replica, wanted = Replica(1), fingerprint(Path("model"))

    async def ship():
        assert not await replica.has("elsewhere", wanted)
        for piece in (b"01234", b"56789"):
            folder = await replica.receive("unet/weights.bin", piece)
        assert await replica.has(folder, wanted)
        await replica.tidy()
        return folder

    assert not Path(asyncio.run(ship())).exists()


def test_a_cluster_that_does_not_answer_is_a_quick_error(cli):
    pytest.importorskip("ray")
    write("sitter.py", "def reply(prompt): return 'A'")
    ended = cli(
        "run", quiz(1), "--model", "python/sitter:reply", "--ray", "127.0.0.1:9"
    )
    assert ended.code == 2 and "No Ray cluster answers" in ended.err
    assert (
        "need --ray"
        in cli("run", quiz(1), "--model", "python/sitter:reply", "--gpus", 1).err
    )
