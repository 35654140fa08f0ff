"""The key's marks on real, labelled replies, against the targets in `bench/accuracy.py`."""

import json

import pytest
from conftest import shared_data
from helpers import CASES, exam_file, mark_reply

from markscheme.exams.catalog import load_exam

WRONG_LABELS = json.loads((CASES / "wrong-labels.json").read_bytes())


def marked(files):
    """Each reply's id, its true mark, and the key's mark."""
    for file in files:
        replies = [json.loads(line) for line in file.read_bytes().splitlines()]
        fields = ("id", "question", "options", "answer", "accept")
        items = [
            {name: each[name] for name in fields if each[name]} for each in replies
        ]
        for item, reply in zip(
            load_exam(exam_file(*items)).items, replies, strict=True
        ):
            yield item.id, reply["correct"], mark_reply(item, reply["reply"])[1]


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "right", "silently_wrong", "silently_credited", "doubtful"),
    [
        ("ordinary", 0.99, 0.003, 0.001, 0.10),
        ("hardverify", 0.82, 0.05, 0.01, 0.50),
        ("evouna", 0.85, 0.02, 0.006, 0.70),
    ],
)
def test_the_marks_meet_their_targets(
    name, right, silently_wrong, silently_credited, doubtful
):
    files = []
    for file in shared_data("replies").glob("*.jsonl"):
        is_apart = file.stem in ("hardverify", "evouna")
        if (file.stem if is_apart else "ordinary") == name:
            files.append(file)
    rows = [
        (truth, mark) for id_, truth, mark in marked(files) if id_ not in WRONG_LABELS
    ]
    wrong = [mark for truth, mark in rows if mark.correct != truth]
    silent = [mark for mark in wrong if not mark.doubt]
    assert 1 - len(wrong) / len(rows) >= right
    assert len(silent) / len(rows) <= silently_wrong
    assert sum(mark.correct for mark in silent) / len(rows) <= silently_credited
    assert sum(bool(mark.doubt) for _, mark in rows) / len(rows) <= doubtful
