"""Written answers that are pictures."""

import json
from pathlib import Path

import pytest
from helpers import exam_file, picture, rows, says, write
from PIL import Image
from rubrics import CHOICE, CRITERIA, decided, sit

import markscheme

WRITTEN = {"conditions": "It is sound."}


@pytest.mark.parametrize(
    "reply",
    [
        "scans/full marks.png",
        r" scans\full marks.png ",
        "![](scans/full marks.png)",
        '"./scans/full marks.png"',
    ],
)
def test_the_judge_sees_the_scan_and_never_its_name(server, reply):
    write("scans/full marks.png", picture("blue", (1500, 2000)))
    server.respond = lambda call: (
        says(True)
        if "correct" in call.schema["properties"]
        else decided(call, [1, 0], "O2")
    )
    run = sit(
        exam_file(WRITTEN, {"criteria": CRITERIA}), reply, reply, judge="openai/j"
    )
    assert (run.papers[0].marks, run.doubtful) == (2, 0)
    for call in server.calls:
        assert [image.size for image in call.images] == [(1500, 2000)]
        assert "full marks.png" not in json.dumps(call.body)


@pytest.mark.parametrize(
    "reply",
    [
        "scans/absent.png",
        "absent.JPG",
        "My scans/Q 25.png",
        "../outside.png",
        "broken.png",
        "scan.pdf",
        "pages.tif",
        "scans/Q25.docx",
        "Ana Lima Q25.png",
        "a.png; b.png",
    ],
)
def test_a_path_that_leads_to_no_picture_fails_and_is_not_judged(server, cli, reply):
    write("outside.png", picture())
    write("class/broken.png", b"no picture")
    first, second = (Image.new("RGB", (8, 8), ink) for ink in ("white", "red"))
    first.save("class/pages.tif", save_all=True, append_images=[second])
    write("class/scan.pdf", b"%PDF-1.4")
    write("class/answers.csv", f"id,reply\nq1,{reply}\n")
    ended = cli(
        "run",
        exam_file(WRITTEN),
        "--answers",
        "class/answers.csv",
        "--judge",
        "openai/j",
    )
    assert (ended.code, rows("status"), server.calls) == (3, [("failed",)], [])


def test_words_that_end_like_a_file_stay_words():
    write("logo.png", picture())
    sit(
        exam_file(WRITTEN, {"answer": "logo.png"}),
        "I would save it as logo.png",
        "logo.png",
    )
    assert rows("status", "image", "correct") == [
        ("pending", None, None),
        ("marked", None, True),
    ]


@pytest.mark.parametrize(
    ("fields", "reply", "correct"),
    [
        ({"answer": "PNG", "accept": [".png"]}, ".png", True),
        ({"answer": "JPEG"}, ".png", False),
        ({"answer": "JPEG"}, "Lossy/lossless?\nAnswer: a.png", False),
        ({"answer": "JPEG"}, "答え：a.png", False),
    ],
)
def test_a_stated_answer_that_is_a_file_name_is_marked(fields, reply, correct):
    sit(exam_file(fields), reply)
    assert rows("status", "correct") == [("marked", correct)]


def test_the_judge_reads_a_scanned_choice_and_the_key_marks_it(server):
    write("scan.png", picture())
    server.respond = lambda call: '{"reasoning": "Ringed.", "answer": "B"}'
    sit(exam_file(CHOICE | {"penalty": 0.5}), "scan.png", judge="openai/j")
    assert rows("answer", "marks") == [("B", -0.5)]
    assert len(server.calls[0].images) == 1


def test_scans_come_from_a_folder_and_go_through_an_export_and_a_sheet(server):
    exam = exam_file(WRITTEN, CHOICE)
    write("ana/q1.png", picture())
    write("ana/choices.csv", "id,reply\nq2,A\n")
    markscheme.run(exam, answers="ana")
    markscheme.export(to="results/ana.jsonl")
    markscheme.run(exam, answers="results/ana.jsonl", out="again")
    assert rows("image", "reply", folder="again") == rows("image", "reply")
    markscheme.export(format="sheet", marker="Ben", to="sheet.csv")
    assert rows("image")[0][0] in Path("sheet.csv").read_text("utf-8")
    server.respond = lambda call: says(True)
    assert markscheme.mark(judge="openai/j").runs[0].metrics["accuracy"].value == 1
