"""The package as it is installed and imported."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT
from helpers import jsonl


def python(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.full
def test_the_wheel_marks_gakucho_outside_the_checkout_in_any_locale(
    gakucho_data, tmp_path
):
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    plain = {
        "PYTHONPATH": str(tmp_path / "site"),
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    assert str(tmp_path) in python(
        "-c", "import markscheme; print(markscheme.__file__)", **plain
    )
    answers = jsonl("a.jsonl", [{"id": "math/Q3", "reply": "答え：ウ"}])
    python(
        "-m",
        "markscheme",
        "run",
        "gakucho",
        "--data",
        gakucho_data,
        "--answers",
        answers,
        "--only",
        "id=math/Q3",
        **plain,
    )
    row = json.loads(python("-m", "markscheme", "export", **plain))
    assert (row["answer"], row["correct"]) == ("ウ", True)
    assert "sample-drawings" in python("-m", "markscheme", "exams", **plain)


def test_help_loads_nothing_heavy():
    loaded = python("-c", "import sys, markscheme.cli; print(*sys.modules)").split()
    assert not {"numpy", "pydantic", "PIL", "openai", "rich", "torch", "yaml"} & set(
        loaded
    )
