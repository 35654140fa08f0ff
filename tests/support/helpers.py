import io
import json
import time
from pathlib import Path

import yaml
from PIL import Image

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.marking.methods import method_of

CASES = Path(__file__).parents[1] / "cases"
NASTY = "</script><img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script><!--"


def cases(pattern):
    return [
        json.loads(line)
        for path in sorted(CASES.glob(pattern))
        for line in path.read_bytes().splitlines()
    ]


def rows(*fields, **which):
    return [
        tuple(getattr(row, field) for field in fields)
        for row in markscheme.export(**which)
    ]


def expect(found):
    """Playwright's `expect`, imported late so that the quick tests need no browser."""
    from playwright.sync_api import expect

    return expect(found)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def write(name, text, encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return path


def jsonl(name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def exam_file(*items, name="exam/exam.yaml", **fields):
    numbered = [
        {"id": f"q{n}", "question": f"Question {n}?", **item}
        for n, item in enumerate(items, 1)
    ]
    return write(
        name,
        yaml.safe_dump(
            {"version": 1, **fields, "items": numbered},
            allow_unicode=True,
            sort_keys=False,
        ),
    )


def item(**fields):
    return load_exam(exam_file(fields)).items[0]


def quiz(size, **fields):
    """Choice questions whose key is always A."""
    return exam_file(
        *(
            {"options": ["w", "x", "y", "z"], "answer": "A", **fields}
            for _ in range(size)
        )
    )


def picture(colour="red", size=(40, 30), mode="RGB", kind="PNG", **settings):
    out = io.BytesIO()
    Image.new(mode, size, colour).save(out, kind, **settings)
    return out.getvalue()


def drawing_exam(size):
    """Drawing questions with two points each, and an answer to each in `drawn/`."""
    write("exam/reference.png", picture("blue"))
    for n in range(1, size + 1):
        write(f"drawn/q{n}.png", picture((n % 256, n // 256, 0)))
    points = [
        {"question": "Is it round?", "weight": 0.25},
        {"question": "Is it red?", "weight": 0.75},
    ]
    return exam_file(
        *(
            {"points": points, "reference": "reference.png", "subject": "Art"}
            for _ in range(size)
        )
    )


def essays(size, **fields):
    """Written questions, and a reply to each in `essays.jsonl`: "good" to the odd ones, and "bad" to the even."""
    jsonl(
        "essays.jsonl",
        [
            {"id": f"q{n}", "reply": f"{'good' if n % 2 else 'bad'} {n}"}
            for n in range(1, size + 1)
        ],
    )
    return exam_file(
        *({"conditions": "It is sound.", **fields} for _ in range(size)),
        name="essays/exam.yaml",
    )


def answer_in(call):
    """The candidate's words in a request to a judge."""
    return call.text.rpartition("\n</answer-")[0].rpartition(">\n")[2]


def says(correct):
    return json.dumps({"reasoning": "Read.", "correct": correct})


def built_items(folder):
    return {
        item["id"]: item
        for item in yaml.load(
            Path(folder, "exam.yaml").read_text("utf-8"), yaml.BaseLoader
        )["items"]
    }


def mark_reply(item, reply, ending="done"):
    """The answer that is read from a reply, and the key's mark of it."""
    return method_of(item).mark_text(reply, ending)
