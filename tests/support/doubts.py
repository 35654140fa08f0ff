"""Runs with doubtful marks, and the judges and people who settle them."""

from pathlib import Path

from helpers import exam_file, jsonl

import markscheme
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.assignments import HandMarking
from markscheme.schema.attempts import JudgeInfo, ModelConfig
from markscheme.schema.marks import RightOrWrongMark
from markscheme.store.folder import Store

JUDGE = "openai/judge"
LYON = "Answer: Lyon"
"""To the key Paris, a mismatch of free text, which is doubtful."""


def capitals(size):
    return exam_file(*[{"answer": "Paris"}] * size)


def sit(exam, *replies, name="a"):
    """Makes a run of these replies to q1, q2 and so on."""
    lines = [{"id": f"q{n}", "reply": reply} for n, reply in enumerate(replies, 1)]
    markscheme.run(exam, answers=jsonl(f"{name}.jsonl", lines), name=name)


def refer(judge=JUDGE, **words):
    """Stores a judge's word on the first run's items: right, wrong or a whole mark."""
    with Store(Path("results"), write=True) as store:
        run = store.runs()[0]
        info = JudgeInfo(agent=ModelConfig(spec=judge))
        marker = store.save_marker(run, judge, info)
        for attempt in store.attempts(run):
            word = words.get(attempt.item.id)
            if isinstance(word, bool):
                word = RightOrWrongMark(correct=word, reason="So I find.")
            if word:
                store.add_mark(marker, attempt, word)


def overrule(item_id, correct, person="Ana"):
    """Stores a person's mark of the first answer to this item that the key marked."""
    with Store(Path("results"), write=True) as store:
        hand_marking = HandMarking(store)
        answers = hand_marking.marked_by_key.values()
        answer = next(each for each in answers if each.attempt.item.id == item_id)
        hand_marking.save(person, answer, PersonInput(correct=correct))
