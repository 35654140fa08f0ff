"""Items with partial credit, and a stand-in judge for them."""

import json

from helpers import answer_in, jsonl

import markscheme

CRITERIA = [
    {"marks": 1, "text": "Names the gas."},
    {"marks": 2, "text": "Gives a test."},
]
LEVELS = [
    {"marks": 4, "text": "Whole and clear."},
    {"marks": 2, "text": "Has a gap."},
    {"marks": 0, "text": "Nothing of use."},
]
CHOICE = {"options": ["w", "x", "y", "z"], "answer": "A"}


def decided(call, decisions, quote=None):
    """A verdict with a decision for each line in the call's schema, in order."""
    verdict = {}
    lines = call.schema["properties"].items()
    for (name, line), decision in zip(lines, decisions, strict=True):
        verdict[name] = {
            "reasoning": f"On {name}.",
            "quote": answer_in(call) if quote is None else quote,
            "met" if "met" in line["properties"] else "marks": decision,
        }
    return json.dumps(verdict)


def as_it_says(call):
    """Gives the decisions that the answer ends with, as in "Oxygen [1, 0]"."""
    return decided(call, json.loads("[" + answer_in(call).rpartition("[")[2]))


def sit(exam, *replies, name="run", **more):
    """Supplies a reply to q1, q2 and so on, or a list of repeats. None is no reply."""
    lines = []
    for number, given in enumerate(replies, 1):
        for reply in given if isinstance(given, list) else [given]:
            lines.append({"id": f"q{number}", "reply": reply})
    answers = jsonl(f"{name}.jsonl", lines)
    return markscheme.run(exam, answers=answers, name=name, **more).runs[0]
