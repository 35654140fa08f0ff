"""The benchmark of `load_exam(...).mark`, on one thread of this process."""

import json
import statistics
import time

import text_workload
import yaml
from measuring import fresh

import markscheme

SIZE = 3000
WARMING_STEP = 20
SHORT = ("Answer: {label}", "{label}", "The answer is ({label}).", "{label}. {text}")


def short(number):
    """A made-up question, with a reply of one line in one of four forms."""
    question = text_workload.made_up(number)
    label = question.reply[-1]
    reply = SHORT[number % len(SHORT)].format(label=label, text=question.options[label])
    return text_workload.Question(question.text, question.options, "A", reply)


def real(folder):
    """Every labelled reply to a choice with one key, whatever its length."""
    questions = []
    for path in sorted(folder.glob("*.jsonl")):
        for record in map(json.loads, path.read_bytes().splitlines()):
            fields = [
                record[name] for name in ("question", "options", "answer", "reply")
            ]
            if record["options"] and str(record["answer"]) in record["options"]:
                questions.append(text_workload.Question(*fields))
    return questions


def rate(questions, repeats):
    """Replies a second, where each item is marked so many times, as in a GRPO group."""
    items = [
        {
            "id": str(n),
            "question": each.text,
            "options": each.options,
            "answer": each.key,
        }
        for n, each in enumerate(questions)
    ]
    folder = fresh("in-memory")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "exam.yaml").write_text(yaml.safe_dump({"version": 1, "items": items}))
    exam = markscheme.load_exam(folder)
    began = time.perf_counter()
    for number, question in enumerate(questions):
        for repeat in range(repeats):
            # No two replies are the same text, so that nothing can be remembered.
            exam.mark(str(number), question.reply + " " * repeat)
    return len(questions) * repeats / (time.perf_counter() - began)


def in_memory(replies):
    kinds = {
        "One line": [short(number) for number in range(SIZE)],
        "Filler": [text_workload.made_up(SIZE + number) for number in range(SIZE)],
    }
    if replies:
        kinds["Real"] = real(replies)
    # The first replies load a model of languages and compile patterns, once a process.
    began = time.perf_counter()
    warming = kinds.get("Real", kinds["Filler"])
    rate(warming[::WARMING_STEP], 1)
    del warming[::WARMING_STEP]
    print(f"\nWarming up took {time.perf_counter() - began:.1f} s.")
    print("\n| Replies | Items | Median length | One to each item | Eight to each |")
    print("| --- | --- | --- | --- | --- |")
    for kind, questions in kinds.items():
        length = statistics.median(len(each.reply) for each in questions)
        rates = " | ".join(f"{rate(questions, repeats):,.0f}" for repeats in (1, 8))
        print(f"| {kind} | {len(questions):,} | {length:,.0f} | {rates} |")
