"""The text benchmarks' inputs: a sheet of choices, and a long reply to each."""

import csv
import json
import random
import re
from dataclasses import dataclass
from string import ascii_uppercase

REPLY_BYTES = 1500
LABELS = ascii_uppercase[:10]

_WORDS = """pressure volume heat energy enzyme market price demand court contract signal
current voltage acid salt cell membrane force mass orbit tax income memory trait""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Question:
    """One item, and a reply to it."""

    text: str
    options: dict[str, str]
    key: str
    reply: str


def made_up(number):
    """A question with four options, and a reply of filler that ends "Answer: A"."""
    dice = random.Random(number)

    def words(count):
        return " ".join(dice.choices(_WORDS, k=count))

    options = {label: f"{words(4)} {number}" for label in LABELS[:4]}
    reply = ""
    while len(reply) < REPLY_BYTES:
        reply += f"The {words(3)} depends on the {words(2)}, and on the {words(3)}.\n"
    reply += f"\nAnswer: {dice.choice(LABELS[:4])}"
    return Question(f"What sets the {words(12)}?", options, "A", reply)


def real_questions(folder):
    """The choices among the labelled replies whose reply is about REPLY_BYTES long."""
    questions = []
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            record = json.loads(line)
            options = record["options"]
            if not options or not set(options) <= set(LABELS):
                continue
            if abs(len(record["reply"].encode()) - REPLY_BYTES) < REPLY_BYTES / 4:
                questions.append(
                    Question(
                        record["question"], options, record["answer"], record["reply"]
                    )
                )
    return questions


def varied(question, number):
    """The question with option texts that no other has, in its reply too."""
    options = {}
    reply = question.reply
    for label, text in question.options.items():
        options[label] = f"{text} v{number}"
        if len(text) > 1:
            quoted = rf"(?<!\w){re.escape(text)}(?!\w| v\d)"
            reply = re.sub(quoted, rf"\g<0> v{number}", reply)
    return Question(question.text, options, question.key, reply)


def build(folder, items, repeats=1, real=()):
    """Writes `exam.csv` and `replies.csv`, from the `real` questions if there are any."""
    if (folder / "ready").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "exam.csv").open("w", encoding="utf-8", newline="") as exam_file,
        (folder / "replies.csv").open("w", encoding="utf-8", newline="") as reply_file,
    ):
        exam = csv.DictWriter(exam_file, ["id", "question", "answer", *LABELS])
        exam.writeheader()
        replies = csv.writer(reply_file)
        replies.writerow(["id", "reply"])
        for number in range(items):
            if real:
                question = varied(real[number % len(real)], number)
            else:
                question = made_up(number)
            fields = {"question": question.text, "answer": question.key}
            exam.writerow({"id": f"q{number}", **fields, **question.options})
            for repeat in range(repeats):
                opening = f"Attempt {repeat}.\n" if repeat else ""
                replies.writerow([f"q{number}", opening + question.reply])
    (folder / "ready").touch()
    return folder
