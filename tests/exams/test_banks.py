"""Question banks load as they are kept, and say what they lack."""

import base64
import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import shared_data
from helpers import built_items, exam_file, jsonl, picture, write
from hypothesis import given
from hypothesis import strategies as st

import markscheme
from markscheme.exams.banks.cells import as_value

RED, BLUE, GREEN = (picture(colour) for colour in ("red", "blue", "green"))
PETS = ["cat", "dog", "eel"]


def b64(data):
    return base64.b64encode(data).decode()


def sheet(name, rows, delimiter=","):
    with write(name, "").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return name


def parquet(name, rows):
    import pyarrow
    from pyarrow.parquet import write_table

    write_table(pyarrow.Table.from_pylist(rows), write(name, ""))
    return name


def keys(path, **how):
    return {item.id: item.key for item in markscheme.check(path, **how).items}


def prompts(path, **how):
    return {item.id: item.prompt for item in markscheme.load_exam(path, **how).items}


def shape(prompt):
    """The prompt's parts, with each picture as its strongest colour."""
    return [
        part
        if isinstance(part, str)
        else "rgb"[max(range(3), key=part.getpixel((0, 0)).__getitem__)]
        for part in prompt.parts
    ]


def problems(path):
    return {(each.id, each.kind) for each in markscheme.check(path).problems}


# The real ones


@pytest.mark.parametrize(
    ("name", "skipped"),
    [("jmmlu_high_school_chemistry.csv", 0), ("cmmlu_anatomy.csv", 1)],
)
def test_the_mmlu_files_load_with_every_key(name, skipped):
    path = shared_data("banks") / name
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[skipped:]
    assert len(rows) == 149 - skipped
    assert list(keys(path).values()) == [row[-1].strip() for row in rows]
    for row, prompt in zip(rows, prompts(path).values(), strict=True):
        assert f"\nD. {row[-2].strip()}\n" in prompt


def test_the_kahoot_sheet_loads_with_every_key():
    found = keys(shared_data("banks") / "kahoot.xlsx")
    assert list(found) == [str(number) for number in range(1, 31)]
    assert "".join(found.values()) == "DADCABBDBACCCBDDBAAABCBACDCABD"


@pytest.mark.full
def test_the_mmmu_file_is_sat_with_its_options_and_images(server):
    path = shared_data("banks") / "mmmu_marketing_dev.parquet"
    assert "".join(keys(path).values()) == "BAAAA"
    (run,) = markscheme.run(path, model="openai/m").runs
    assert run.metrics["accuracy"].value == 0.8
    assert list(run.by["subject"]) == ["Marketing"]
    for call in server.calls:
        assert (
            len(call.images) == 1 and "\nB. " in call.text and "<image" not in call.text
        )


@pytest.mark.parametrize("built", [False, True])
def test_the_markdown_bank_has_its_keys_and_shows_no_tick(built):
    path = shared_data("banks") / "ticked_boxes.md"
    wanted = []
    for section in re.split(r"(?m)^#### ", path.read_text("utf-8"))[1:]:
        boxes = re.findall(r"(?m)^- \[(.)\]", section)
        wanted.append("".join("ABCDE"[n] for n, box in enumerate(boxes) if box == "x"))
    if built:
        markscheme.build(path, to="built")
        assert "figure" in str(built_items("built")["Q76"]["review"]["flags"])
        path = "built"
    assert ["".join(key or "") for key in keys(path).values()] == wanted
    shown = prompts(path)
    assert len(wanted) == 169 and len(shown) == (169 if built else 167)
    for prompt in shown.values():
        assert not re.search(
            r"\[[x ]\]|Explanation|\[Reference|The command `pull`", prompt
        )
    assert "git fetch --all" in shown["Q20"].partition("\nD. ")[2]


# Layouts


def mmmu_row(number, **more):
    row = {
        "id": f"dev_Art_{number}",
        "question": "What is <image 1>?",
        "options": str(PETS),
    }
    row |= {"explanation": "SECRET", "image_1": RED, "image_2": None, "image_3": None}
    return (
        row
        | {"answer": "B", "question_type": "multiple-choice", "subfield": "Oil"}
        | more
    )


def mmmu_file(kind, rows):
    def with_pictures(encode):
        return [
            {
                name: encode(cell) if isinstance(cell, bytes) else cell
                for name, cell in row.items()
            }
            for row in rows
        ]

    if kind == "parquet":
        return parquet(
            "m.parquet", with_pictures(lambda data: {"bytes": data, "path": "x"})
        )
    if kind == "csv":  # as pandas writes the same frame
        return sheet(
            "m.csv", with_pictures(lambda data: str({"bytes": data, "path": "x"}))
        )
    return jsonl(
        "m.jsonl", with_pictures(lambda data: f"data:image/png;base64,{b64(data)}")
    )


@pytest.mark.parametrize(
    "kind", [pytest.param("parquet", marks=pytest.mark.full), "csv", "jsonl"]
)
def test_mmmu_places_its_images_and_hides_its_explanations(kind):
    path = mmmu_file(
        kind,
        [
            mmmu_row(1, explanation="SECRET <image 2>", image_2=BLUE),
            mmmu_row(
                2, options="['<image 3>', '<image 2>']", image_2=BLUE, image_3=GREEN
            ),
            mmmu_row(3, options="[]", answer="['24/7', '3.429']", question_type="open"),
        ],
    )
    first, second, _ = shown = list(prompts(path).values())
    assert shape(first)[:2] == ["What is", "r"] and len(first.images) == 1
    assert shape(second)[1:6] == ["r", "?\n\nA.", "g", "B.", "b"]
    assert not any("SECRET" in prompt for prompt in shown)
    exam = markscheme.load_exam(path)
    assert exam.rewards(["dev_Art_3"] * 3, ["24/7", "3.429", "3"]) == [1, 1, 0]


def test_mmlu_pro_drops_padding_and_checks_the_index():
    row = {"question": "Which?", "options": [*PETS, "N/A", "N/A"], "answer": "C"}
    row |= {"answer_index": 2, "category": "law", "cot_content": "SECRET"}
    rows = [row | {"question_id": n, "question": f"Which {n}?"} for n in range(70, 82)]
    rows[1]["answer_index"] = 0
    path = jsonl("pro.jsonl", rows)
    assert problems(path) == {("71", "key")}
    assert "C. eel\n\n" in prompts(path)["70"] and "SECRET" not in prompts(path)["70"]


def test_scienceqa_counts_from_0_even_where_no_key_is_0():
    row = {
        "question": "Which?",
        "choices": ["2", "1", "3"],
        "answer": 1,
        "hint": "Look.",
    }
    path = write("problems.json", json.dumps({"7": row | {"solution": "SECRET"}}))
    assert keys(path) == {"7": "B"}
    assert prompts(path)["7"].startswith("Look.\n\nWhich?\n\nA. 2")


def test_mathvista_goes_by_text_and_rounds():
    row = {"question": "Which?", "image": b64(RED), "unit": None, "precision": None}
    rows = [
        row | {"pid": "1", "choices": ["B", "A"], "answer": "A"},
        row | {"pid": "2", "choices": ["3", "1", "2"], "answer": "1"},
        row
        | {
            "pid": "3",
            "choices": None,
            "answer": "1.2",
            "unit": "cm",
            "precision": 1.0,
        },
    ]
    path = jsonl("vista.jsonl", rows)
    assert keys(path) == {"1": "B", "2": "B", "3": "1.2"}
    assert "unit: cm" in prompts(path)["3"] and "1 decimal place" in prompts(path)["3"]
    answers = ["Answer: 1.24 cm", "Answer: 1.26"]
    assert markscheme.load_exam(path).rewards(["3", "3"], answers, doubtful=True) == [
        1,
        0,
    ]


def test_vlmevalkit_shares_images_by_index():
    row = {
        "question": "Which?",
        "hint": "",
        "A": "cat",
        "B": "dog",
        "C": "",
        "answer": "B",
    }
    images = [b64(RED), "4", str([b64(BLUE), b64(GREEN)])]
    rows = [row | {"index": n, "image": image} for n, image in enumerate(images, 4)]
    shown = prompts(sheet("kit.tsv", rows, "\t"))
    assert [[p for p in shape(each) if len(p) == 1] for each in shown.values()] == [
        ["r"],
        ["r"],
        ["b", "g"],
    ]


def test_kahoot_takes_any_of_several_right_answers():
    options = {
        f"Answer {n} - max 75 characters": text for n, text in enumerate(PETS, 1)
    }
    row = {"Question - max 120 characters": "Which?", **options}
    exam = markscheme.load_exam(
        sheet("k.csv", [row | {"Correct answer(s) - choose": "1,3"}])
    )
    assert exam.rewards("111", "ABC") == [1, 0, 1]


def test_a_row_of_another_width_in_a_file_with_no_header():
    lines = [f"Which {n}?,a,b,c,d,B" for n in range(12)]
    lines[3] = "Which, then?,a,b,c,d,B"
    (problem,) = markscheme.check(write("m.csv", "\n".join(lines))).problems
    assert (
        problem.left_out
        and "line 4" in problem.message
        and "7 cells" in problem.message
    )


def test_numbered_rows_with_no_header_or_with_further_columns():
    path = write("m.csv", "7,Which?,w,x,y,z,B\n8,Why?,w,x,y,z,D\n")
    assert prompts(path)["7"].startswith("Which?\n\nA. w\nB. x") and keys(path) == {
        "7": "B",
        "8": "D",
    }
    assert keys(write("c.csv", ",Question,A,B,Answer,marks,\n0,Which?,w,x,B,2,\n")) == {
        "0": "B"
    }


@pytest.mark.parametrize(
    "words", ["``a'' {} ``b''", "`a' {} `b'", "x` {} y`", "`a` {} `b`"]
)
def test_quotes_and_primes_round_a_figure_are_no_code(words):
    write("exam/a.png", RED)
    (prompt,) = prompts(
        exam_file({"question": words.format("![](a.png)"), "answer": "1"})
    ).values()
    assert len(prompt.images) == 1


def test_code_in_markdown_stays_text():
    text = "#### Q1. What does `<img src='a.png'>` do?\n\n"
    for label, tick in zip("AB", " x", strict=True):
        text += f"- [{tick}] {label}\n\n```html\n# one\n- [x] two\n<img src='{label}.png'>\n```\n\n"
    (prompt,) = prompts(write("bank.md", f"{text}```js\nSECRET\n```\n")).values()
    assert keys("bank.md") == {"Q1": "B"}
    assert (
        "<img src='B.png'>" in prompt
        and "B. ```html" in prompt
        and "SECRET" not in prompt
    )


@given(
    st.lists(st.text(st.characters(exclude_categories=("C",)), max_size=8), max_size=4)
)
def test_a_list_is_read_however_it_was_written(texts):
    as_numpy = "[" + "\n ".join(map(repr, texts)) + "]"
    for written in (repr(texts), json.dumps(texts), as_numpy):
        assert as_value(written) == texts


def test_latex_with_single_backslashes_in_a_list():
    assert as_value(r"['\frac{1}{2}', '\beta']") == [r"\frac{1}{2}", r"\beta"]


# Keys and columns


def bank(answers, options=PETS):
    rows = [
        {"question": f"Q{n}?", "options": options, "answer": a}
        for n, a in enumerate(answers)
    ]
    return jsonl("bank.jsonl", rows)


@pytest.mark.parametrize(
    "answers",
    [
        ["A", "c"],
        ["(A)", "C."],
        ["cat", "eel"],
        [0, 2],
        [1, 3],
        ["1", "3"],
        ["A", "eel"],
    ],
)
def test_keys_by_label_text_or_place(answers):
    assert keys(bank(answers)) == {"1": "A", "2": "C"}


@pytest.mark.parametrize(
    ("answers", "options"), [([1, 2], PETS), (["0", "1"], ["1", "0"])]
)
def test_keys_that_fit_in_two_ways_are_refused_until_the_user_says(answers, options):
    with pytest.raises(markscheme.InputError, match="--column answer_index=answer"):
        keys(bank(answers, options))
    found = keys("bank.jsonl", columns={"answer_index": "answer"})
    assert list(found.values()) == ["ABC"[int(each)] for each in answers]


def test_one_odd_row_does_not_decide_how_keys_are_read():
    rows = [
        {"question": f"Q{n}?", "options": ["3", "1", "0", "2"], "answer": str(n % 4)}
        for n in range(20)
    ]
    rows[1]["options"] = ["3", "one", "0", "2"]
    with pytest.raises(markscheme.InputError, match="answer_text=answer"):
        keys(jsonl("b.jsonl", rows))


@pytest.mark.parametrize(
    "hint",
    [
        "\n  > SECRET",
        "\n> SECRET",
        " <!-- SECRET -->",
        " ✅",
        " (correct)",
        "\n\nSECRET",
    ],
)
@pytest.mark.parametrize("last", ["", "\n- [ ] eel"])
def test_nothing_beside_a_ticked_box_gives_it_away(hint, last):
    path = write(
        "b.md", f"## 1. Which?<!-- SECRET -->\n- [ ] cat\n- [x] dog{hint}{last}\n"
    )
    assert re.match(r"Which\?\n\nA. cat\nB. dog\n(C. eel\n)?\nEnd", prompts(path)["Q1"])


def test_a_second_line_on_the_ticked_option_alone_is_a_defect():
    assert ("Q1", "key_shown") in problems(
        write("b.md", "## 1. Which?\n- [ ] cat\n- [x] dog\n  as it barks\n")
    )


@pytest.mark.parametrize(
    ("column", "role"), [("answers", "options"), ("opa", "options"), ("img", "image")]
)
def test_a_column_that_a_question_seems_to_need_must_be_mapped_or_set_aside(
    column, role
):
    path = jsonl("b.jsonl", [{"question": "Which?", column: "x", "answer": 1}])
    with pytest.raises(markscheme.InputError, match=f"--column {role}={column}"):
        keys(path)
    assert keys(path, columns={role: ""}) == {"1": "1"}


def test_columns_as_pandas_writes_them_and_a_key_after_its_working():
    columns = {
        "question": {"0": "Sum?", "1": "<image>\nWhat?"},
        "answer": {"0": "3+4\n#### 7", "1": "cat"},
    }
    assert keys(write("b.json", json.dumps(columns))) == {"1": "7", "2": "cat"}
    assert ("2", "image_missing") in problems("b.json")


def test_a_blank_option_moves_no_key():
    rows = [
        {"question": "Which?", "choices": ["w", None, "y", "z"], "answer": n}
        for n in (2, 0, 1)
    ]
    assert keys(jsonl("b.jsonl", rows)) == {"1": "C", "2": "A"}
    assert ("3", "key_outside_options") in problems("b.jsonl")


def test_letters_can_be_the_answers_to_open_questions():
    rows = [
        {"question": f"Name note {n}.", "answer": key} for n, key in enumerate("CDEFG")
    ]
    assert problems(sheet("notes.csv", rows)) == set()
    rows[0]["question"] = "Which of the following is lowest?"
    assert len(markscheme.load_exam(sheet("notes.csv", rows)).items) == 0
    assert (
        len(
            markscheme.load_exam(
                sheet("notes.csv", [r | {"format": "short"} for r in rows])
            ).items
        )
        == 5
    )


def test_another_mapping_is_another_run():
    path = jsonl("b.jsonl", [{"en": "Two?", "de": "Zwei?", "answer": "2"}])
    for column in ("en", "de"):
        markscheme.run(path, answers={"1": "2"}, columns={"question": column})
    assert markscheme.runs()[1].name.endswith("-question=de")


def test_any_other_layout_is_mapped(cli):
    row = {"Stem": "Which?", "opa": "cat", "opb": "dog", "cop": 1, "exp": "SECRET"}
    for path in (jsonl("q.jsonl", [row]), sheet("q.tsv", [row], "\t")):
        ended = cli("check", path)
        assert ended.code == 2 and "--column question=" in ended.err
        mapping = ["question=Stem", "options=opa,opb", "answer_index=cop"]
        ended = cli("check", path, *[w for each in mapping for w in ("--column", each)])
        assert ended.code == 0
        for line in (
            "answer: cop, as an option's place, from 0",
            "candidate: exp",
            "B. dog",
        ):
            assert line in ended.out


def test_a_sheet_of_our_own_is_read_as_before(caplog):
    path = write("s.csv", "question,A,B,answer,hint\nWhich?,cat,dog,B,SECRET\n")
    assert "SECRET" not in prompts(path)["1"] and "'hint' is not used" in caplog.text


# Folders


def split_folder():
    for split, size in (("dev", 2), ("test", 3)):
        for subject in ("law", "art"):
            lines = [f"{split} {subject} {n}?,a,b,c,d,A" for n in range(size)]
            write(f"mmlu/{split}/{subject}_{split}.csv", "\n".join(lines))
    write("mmlu/README.md", "# MMLU")
    return "mmlu"


def test_a_folder_sits_its_test_split_with_examples_of_the_subject(server):
    (run,) = markscheme.run(split_folder(), model="openai/m", shots=2).runs
    assert (run.subset, run.items, set(run.by["subject"])) == (
        "test",
        6,
        {"art", "law"},
    )
    assert markscheme.export()[0].id == "test/art_test/1"
    for call in server.calls:
        *examples, (split, subject) = re.findall(r"(\w+) (\w+) \d\?", call.text)
        assert split == "test" and examples == [("dev", subject)] * 2


def test_a_folder_with_two_copies_is_warned_of(caplog):
    shutil.copytree(Path(split_folder(), "test"), "mmlu/all/test")
    markscheme.check("mmlu")
    assert "6 questions more than once" in caplog.text


# Defects


def test_a_few_defective_items_are_left_out_and_named(server):
    rows = [mmmu_row(n, question=f"What {n} is <image 1>?") for n in range(20)]
    rows[1]["image_1"] = None
    rows[2]["options"] = "[]"
    path = mmmu_file("csv", rows)
    assert problems(path) == {
        ("dev_Art_1", "image_missing"),
        ("dev_Art_2", "options_missing"),
    }
    markscheme.run(path, model="openai/m")
    (run,) = markscheme.score().runs
    assert len(server.calls) == run.items == 18
    assert run.left_out == ["dev_Art_1", "dev_Art_2"] and "dev_Art_1" in str(
        run.warnings
    )
    assert markscheme.run(path, model="openai/m", images=False).runs[0].items == 19


@pytest.mark.parametrize(
    "question",
    ["What is <image 1>? (A) cat (B) dog", "Which of the following is a pet?"],
)
def test_many_defects_stop_a_run_but_not_the_marking_of_answers(question, server, cli):
    path = write(
        "s.csv", f"id,question,answer\nq1,{question},B\nq2,Symbol of carbon?,C\n"
    )
    assert cli("check", path).code == 2
    ended = cli("run", path, "--model", "openai/m")
    assert (ended.code, server.calls) == (2, []) and "line 2 (item q1)" in ended.err
    assert cli("run", path, "--model", "openai/m", "--skip-defects").code == 0
    assert len(server.calls) == 1
    (run,) = markscheme.run(path, answers={"q1": "B", "q2": "C"}).runs
    assert (run.items, run.metrics["accuracy"].value) == (2, 1)


def test_an_exam_file_that_lacks_an_image_is_sat_with_a_warning(server):
    path = exam_file(
        {"question": "What is <image 1>?", "answer": "cat"},
        {"question": "Name the figure below.", "answer": "dog"},
    )
    assert problems(path) == {("q1", "image_missing"), ("q2", "image_mentioned")}
    (run,) = markscheme.run(path, model="openai/m").runs
    assert run.items == 2 and "without the image" in str(run.warnings)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        pytest.param(
            "a.parquet",
            "version https://git-lfs",
            "git lfs pull",
            marks=pytest.mark.full,
        ),
        ("a.jsonl", "", "no questions"),
        ("a.json", '{"a": [1], "b": 2}', "no single list"),
        ("a.json", '[{"question": "Why?"}]', "no column for the answer"),
        ("a.md", "# 1\nWhy?", "markscheme build"),
        (
            "a.jsonl",
            '{"question": "Why?", "answer": "a", "image": "/9j/AAAA"}',
            "its image",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_mend(name, content, words, cli):
    ended = cli("run", write(name, content), "--model", "openai/m")
    assert ended.code == 2 and name in ended.err and words in ended.err
