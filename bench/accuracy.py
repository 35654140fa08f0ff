"""Measures the key's marks on real, labelled replies, beside two simpler markers.

Each file in the folder is one set, in JSONL: `question`, `options`, `answer`, `accept`,
`reply` and `correct`. No judge is used.
"""

import argparse
import hashlib
import json
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

import math_verify
import yaml

import markscheme

WRONG_LABELS = Path(__file__).parents[1] / "tests" / "cases" / "wrong-labels.json"

APART = ("hardverify", "evouna")
"""The sets that are not ordinary: answers chosen to be hard, and free text."""

TARGETS = {
    # The least share right, then the most that are silently wrong, silently credited, and doubtful.
    "Ordinary": (0.99, 0.003, 0.001, 0.10),
    "hardverify": (0.82, 0.05, 0.01, 0.50),
    "evouna": (0.85, 0.02, 0.006, 0.70),
}
COLUMNS = (
    "Sets", "Replies", "Right", "Wrong and not doubtful", "Credited wrongly and not doubtful", "Doubtful",
    "math-verify", "Substring",
)  # fmt: skip


@dataclass(frozen=True)
class Marked:
    """One reply's true mark, and what each marker made of it."""

    id: str
    truth: bool
    ours: bool
    doubtful: bool
    math_verify: bool
    substring: bool


def is_held_out(reply):
    """Whether the reply is in the third of the questions that the rules were not written on."""
    question = reply["question"] + str(reply["answer"])
    return int(hashlib.sha256(question.encode()).hexdigest(), 16) % 3 == 0


def accepted(reply):
    return [reply["answer"], *(reply["accept"] or [])]


def our_marks(replies):
    """The exported attempts of a run on these replies, by id."""
    items = []
    for reply in replies:
        fields = ("id", "question", "options", "answer", "accept")
        items.append({name: reply[name] for name in fields if reply[name]})
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        exam = folder / "exam.yaml"
        exam.write_text(yaml.safe_dump({"version": 1, "items": items}))
        answers = folder / "answers.jsonl"
        lines = [json.dumps({"id": r["id"], "reply": r["reply"]}) for r in replies]
        answers.write_text("\n".join(lines))
        markscheme.run(exam, answers=answers, out=folder / "results")
        return {row.id: row for row in markscheme.export(folder / "results")}


def by_math_verify(reply):
    """Its mark, with its own extraction: of a label for a choice, or else of maths."""
    if reply["options"]:
        labels = [math_verify.StringExtractionConfig(strings=tuple(reply["options"]))]
        key = math_verify.parse(reply["answer"], labels)
        return math_verify.verify(key, math_verify.parse(reply["reply"], labels))
    given = math_verify.parse(reply["reply"])
    for form in accepted(reply):
        key = math_verify.parse(form if "$" in form else f"${form}$")
        if math_verify.verify(key, given):
            return True
    return False


def by_substring(reply):
    text = reply["reply"].casefold()
    return any(form.casefold() in text for form in accepted(reply))


def mark_set(replies):
    ours = our_marks(replies)
    marked = []
    for reply in replies:
        row = ours[reply["id"]]
        marked.append(
            Marked(
                id=reply["id"],
                truth=reply["correct"],
                ours=row.correct,
                doubtful=row.doubtful,
                math_verify=by_math_verify(reply),
                substring=by_substring(reply),
            )
        )
    return marked


def shares(marked):
    """The table's figures for some replies, as fractions."""
    sure_errors = [m for m in marked if m.ours != m.truth and not m.doubtful]
    counts = (
        sum(m.ours == m.truth for m in marked),
        len(sure_errors),
        sum(m.ours for m in sure_errors),
        sum(m.doubtful for m in marked),
        sum(m.math_verify == m.truth for m in marked),
        sum(m.substring == m.truth for m in marked),
    )
    return [count / len(marked) for count in counts]


def misses(name, marked):
    """The columns in which a row misses its target."""
    right, *ceilings = TARGETS[name]
    figures = shares(marked)
    missed = [COLUMNS[2]] if figures[0] < right else []
    for column, figure, most in zip(COLUMNS[3:], figures[1:], ceilings, strict=False):
        if figure > most:
            missed.append(column)
    return missed


def percent(share):
    """A share with two decimals where it is under 1%, as some targets are."""
    return f"{share:.2%}" if share < 0.01 else f"{share:.1%}"


def print_table(rows):
    print("| " + " | ".join(COLUMNS) + " |")
    print("|" + " --- |" * len(COLUMNS))
    for name, marked in rows.items():
        figures = " | ".join(map(percent, shares(marked)))
        print(f"| {name} | {len(marked):,} | {figures} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of labelled replies")
    parser.add_argument("--held-out", action="store_true", help="only that third")
    parser.add_argument("--by-set", action="store_true", help="a row for every set")
    parser.add_argument("--errors", action="store_true", help="list the sure errors")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.jsonl"))
    if not files:
        parser.error(
            f"{options.folder} holds no .jsonl file. Set REPLIES to a folder that does."
        )
    logging.getLogger("math_verify").setLevel(logging.CRITICAL)

    sets = {}
    for file in files:
        replies = [json.loads(line) for line in file.read_bytes().splitlines()]
        if options.held_out:
            replies = list(filter(is_held_out, replies))
        sets[file.stem] = mark_set(replies)

    rows = {"Ordinary": []}
    for name, marked in sets.items():
        if name not in APART:
            rows["Ordinary"] += marked
    rows |= {name: sets.get(name, []) for name in APART}
    rows = {name: marked for name, marked in rows.items() if marked}
    print_table(sets if options.by_set else rows)

    print()
    disputed = json.loads(WRONG_LABELS.read_bytes())
    for name, marked in rows.items():
        wrong = [m.id for m in marked if m.ours != m.truth and not m.doubtful]
        others = [each for each in wrong if each not in disputed]
        print(
            f"{name}: {len(wrong)} wrong and not doubtful, of which "
            f"{len(wrong) - len(others)} have a label that we hold to be wrong."
        )
        if options.errors and others:
            print(f"  The others: {', '.join(others)}")
        for column in misses(name, marked):
            print(f"  As labelled, it misses its target for '{column}'.")


if __name__ == "__main__":
    main()
