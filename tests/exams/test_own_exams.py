"""Exam files, sheets and answer files, as people really save them."""

import datetime
import sys

import openpyxl
import pytest
from helpers import exam_file, item, picture, quiz, write

import markscheme
from markscheme import InputError
from markscheme.exams.catalog import load_exam

ROWS = [
    [
        "id",
        "question",
        "A",
        "B",
        "answer",
        "subject",
        "percent_correct",
        "percent_A",
        "percent_B",
    ],
    ["1", "水はどれですか", "氷", "水", "B", "理科", "44.3", "55.7", "44.3"],
    ["2", "Half of 5", "", "", "2.5", "math", "80", "", ""],
]


def sheet(separator=",", newline="\n", rows=ROWS):
    return newline.join(separator.join(row) for row in rows) + newline


CLEAN = sheet()
SAVED = {
    "semicolons": sheet(";"),
    "tabs": sheet("\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": sheet("\t", "\r\n").encode("utf-16"),
    "shift-jis": sheet(",", "\r\n").encode("cp932"),
    "old mac": sheet(",", "\r"),
    "header case": CLEAN.replace(
        "id,question,A,B,answer", " ID ,Question,a,Option B,ANSWER"
    ).replace("percent_c", "% C"),
    "title rows": "Spring test, 2026\n\n" + CLEAN,
    "separator line": "sep=;\n" + sheet(";"),
    "empty rows": CLEAN.replace("\n", "\n,,,,,,,,\n\n"),
    "empty columns": sheet(rows=[["", *row, "", ""] for row in ROWS]),
    "decimal commas": sheet(";").replace(".", ","),
    "percent signs": CLEAN.replace("44.3", "44.3%").replace("80", "80 ％"),
    "quoted": sheet(rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "spaces": sheet(", "),
    "repeated header": sheet(rows=[*ROWS[:2], ROWS[0], ROWS[2]]),
    "key as text": CLEAN.replace(",B,理科", ",水,理科"),
    "key in brackets": CLEAN.replace(",B,理科", ",（ｂ）,理科"),
}


def test_a_clean_sheet():
    first, second = markscheme.check(write("test.csv", CLEAN)).items
    assert (first.format, first.key, first.student_correct_rate) == (
        "choice",
        "B",
        0.443,
    )
    assert (second.format, second.key, second.student_correct_rate) == (
        "short",
        "2.5",
        0.8,
    )
    assert [item.language for item in load_exam("test.csv").items] == ["ja", "en"]


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_as_people_save_it(name):
    assert (
        load_exam(write("saved.csv", SAVED[name])).items
        == load_exam(write("clean.csv", CLEAN)).items
    )


@pytest.mark.parametrize(
    ("encoding", "name", "question"),
    [
        ("utf-16", "UTF-16", "水はどれですか"),
        ("cp932", "Shift_JIS", "水はどれですか"),
        ("cp1252", "Windows-1252", "Où est le café préféré de François ?"),
    ],
)
def test_a_warning_names_an_encoding_other_than_utf_8(encoding, name, question, caplog):
    path = write("saved.csv", f"id,question,answer\n1,{question},2\n", encoding)
    assert load_exam(path).items[0].prompt == (question,)
    assert f"saved.csv is not UTF-8 and was read as {name}" in caplog.text
    assert f"which gives '{question.lstrip('O')[:5]}" in caplog.text


@pytest.mark.parametrize("question", ["x² × y³ ÷ π ≤ √2?", "∠ABC = 30°?", "½ ± ¼?"])
def test_maths_in_utf_8_is_not_taken_for_another_encoding(question, caplog):
    path = write("saved.csv", f"id,question,answer\n1,{question},2\n")
    assert load_exam(path).items[0].prompt == (question,)
    assert "UTF-8" not in caplog.text


def workbook(change=lambda page: None):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    page = book.create_sheet("Questions")
    for row in (
        ["Spring test"],
        [],
        ROWS[0],
        [1, *ROWS[1][1:6], 0.443, 55.7, 44.3],
        [2.0, "Half of 5", None, None, 2.5, "math", 80],
    ):
        page.append(row)
    page["G4"].number_format = "0.0%"
    change(page)
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_workbook():
    assert load_exam(workbook()).items == load_exam(write("clean.csv", CLEAN)).items


@pytest.mark.parametrize(
    ("value", "cause"),
    [(datetime.date(2026, 1, 2), "date"), ("=5/2", "formula"), ("#REF!", "error")],
)
def test_a_cell_that_the_spreadsheet_spoiled(value, cause):
    with pytest.raises(
        InputError, match=f"sheet 'Questions', row 5, column 'answer'.*{cause}"
    ):
        load_exam(workbook(lambda page: page.__setitem__("E5", value)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("answer", "solution"), "answer not found"),
        (CLEAN.replace(",B,理科", ",E,理科"), "line 2 .*'E' is not one of the options"),
        (CLEAN.replace("2,Half", "1,Half"), "line 3 .*same id"),
        (CLEAN.replace("44.3,55.7", "144,55.7"), "line 2 .*0 to 100"),
        (CLEAN.replace("44.3,55.7", "44,3,55.7"), "line 2: the row has more cells"),
        (CLEAN.replace("44.3,55.7", "0.443,55.7").replace("80", "0.8"), "fractions"),
        (CLEAN.replace("2.5", '"2,5"'), "line 3: .*two ways"),
        (CLEAN.replace("Half", '"Half'), "line 3: a quote opens"),
        (CLEAN.replace("A,B,", "A,C,"), "option column 'C'"),
        (CLEAN.replace("subject", "Answer"), "twice"),
        (sheet(rows=ROWS[:1]), "no questions"),
        ("", "no header row"),
        (CLEAN.encode() + b"3,caf\xe9,,,x\n", "the encoding is mixed"),
        ("id,question,answer\n1,Why?,2\n".encode("utf-16-le"), "encoding is mixed"),
        (b"PK\x03\x04 cut off", "not a readable xlsx"),
    ],
    ids=range(15),
)
def test_an_ambiguous_or_broken_sheet_names_the_cause(text, cause):
    with pytest.raises(InputError, match=rf"test\.csv.*{cause}"):
        load_exam(write("test.csv", text))


YAML = """version: 1
items:
  - id: 1.10
    question: 氷は水にしずみますか。
    answer: no
    percent_correct: 44.3
  - id: 010
    question: Time?
    answer: 12:30
"""


def test_yaml_values_stay_as_typed():
    assert [
        (i.id, i.key) for i in markscheme.check(write("exam.yaml", YAML)).items
    ] == [
        ("1.10", "no"),
        ("010", "12:30"),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        YAML.encode("cp932"),
        YAML.encode("utf-16"),
        YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        f"---\n{YAML}...\n",
        YAML.replace("44.3", "44,3%"),
        YAML.replace("answer:", "Answer:").replace("items", "Items"),
    ],
    ids=range(6),
)
def test_yaml_as_people_save_it(saved):
    assert (
        load_exam(write("a/exam.yaml", saved)).items
        == load_exam(write("b/exam.yaml", YAML)).items
    )


BOMB = "version: 1\na0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (YAML.replace("version: 1\n", ""), "version"),
        (YAML.replace("version: 1", "version: 2"), "Upgrade"),
        (YAML.replace("answer: no", "anwser: no"), "line 5 .*Did you mean 'answer'"),
        (
            YAML.replace("answer: no", "answer: no\n    answer: yes"),
            "line 6: 'answer' is given twice",
        ),
        (YAML.replace("Time?", "Time: when?"), "line 8: not valid YAML.*quotes"),
        (YAML.replace("    answer: no", "\tanswer: no"), "spaces, not tabs"),
        (
            YAML.replace(
                "answer: no", "answer: no\n    points: [{question: x, weight: 0.5}]"
            ),
            "line 5 .*no use",
        ),
        (
            YAML.replace("answer: no", "points: [{question: x, weight: 0.5}]"),
            "line 5 .*add up to 0.5",
        ),
        (YAML.replace("Time?", "'![](gone.png)'"), "gone.png does not exist"),
        ("version: 1\nitems: " + "[" * 100_000, "nest"),
        (BOMB, "too large"),
        (
            YAML.replace(
                "answer: no",
                "options: [x, y]\n    answer: A\n    percent: {A: 44,3, B: 55}",
            ),
            "line 7: the comma in 44,3",
        ),
    ],
    ids=range(12),
)
def test_a_broken_exam_file_names_the_place(text, cause):
    with pytest.raises(InputError, match=rf"exam\.yaml.*{cause}"):
        load_exam(write("exam.yaml", text))


@pytest.mark.parametrize(
    "path",
    [
        "../secret.png",
        "sub/../../secret.png",
        "..\\secret.png",
        "link.png",
        "ABSOLUTE",
        "file:///a.png",
    ],
)
def test_an_image_cannot_be_outside_the_folder(path, tmp_path):
    secret = write(tmp_path / "secret.png", picture())
    write("exam/sub/keep", "")
    (tmp_path / "exam/link.png").symlink_to(secret)
    with pytest.raises(InputError, match="outside the exam's folder"):
        item(question=f"![]({path.replace('ABSOLUTE', str(secret))})", answer="1")


def test_text_that_yaml_takes_for_a_comment_is_pointed_out(caplog):
    load_exam(write("exam.yaml", YAML.replace("Time?", "When is bus #7?")))
    assert "line 8: all after '#' is a comment" in caplog.text


def test_a_subject_typed_in_two_ways_is_one():
    assert {
        item.subject
        for item in load_exam(write("test.csv", CLEAN.replace("理科", "Math"))).items
    } == {"Math"}


def test_image_paths_typed_on_windows_and_shared_figures():
    write("exam/figs/Cell (1).png", picture())
    shown = {
        "question": "Before ![the answer is 7](FIGS\\cell (1).PNG) after",
        "answer": "7",
    }
    first, second, third = load_exam(exam_file(shown, shown, {"answer": "1"})).items
    assert (first.prompt[0], first.prompt[1].path, first.prompt[2]) == (
        "Before",
        "figs/Cell (1).png",
        "after",
    )
    assert first.group == second.group != third.group


def test_check_lists_every_fault_at_once(cli):
    write("exam/bad.png", b"not a picture")
    path = exam_file(
        {"options": ["x", "y"], "answer": "C"},
        {"answer": "1", "images": ["bad.png"]},
        {"id": "q2", "answer": "2"},
    )
    ended = cli("check", path, "--json")
    assert ended.code == 2
    assert {p["kind"] for p in ended.json["problems"]} == {
        "key_outside_options",
        "repeated_id",
        "image_unreadable",
    }


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        (
            "a.jsonl",
            '\ufeff{"id": "q1", "reply": "答え：A"}\r\n\r\n'
            '{"ID": "Q2 ", "Reply": "B,\\nsure", "x": 1}',
        ),
        (
            "a.json",
            '[\n {"id": "q1",\n  "reply": "答え：A"},\n'
            ' {"id": "q2", "reply": "B,\\nsure"}\n]',
        ),
        (
            "a.csv",
            (
                "Model answers\r\n\r\nReply;ID\r\n"
                '答え：A;q1\r\n;\r\n"B,\r\nsure";q2\r\n'
            ).encode("cp932"),
        ),
    ],
)
def test_answers_as_people_save_them(name, saved):
    markscheme.run(quiz(2), answers=write(name, saved))
    assert [(row.id, row.reply, row.correct) for row in markscheme.export()] == [
        ("q1", "答え：A", True),
        ("q2", "B,\nsure", False),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "q22", "reply": "A"}', "no item 'q22'. Did you mean 'q2'"),
        ('{"id": "q2", "answer": "A"}', "no 'reply'"),
        ('{"id": "q2", "reply": ["A"]}', "must be text"),
        ('{"id": "q2", "reply": "A', "not valid JSON"),
        # A later Python's parser may go deep enough to find that the line is cut off.
        (
            '{"id":' * 50_000,
            "nested" if sys.version_info < (3, 12) else "(nested|not valid JSON)",
        ),
    ],
    ids=range(5),
)
def test_a_broken_answers_file_names_the_line(line, cause, tmp_path):
    with pytest.raises(InputError, match=rf"a\.jsonl, line 2: .*{cause}"):
        markscheme.run(
            quiz(2), answers=write("a.jsonl", f'{{"id": "q1", "reply": "A"}}\n{line}\n')
        )
    assert not (tmp_path / "results").exists()
