"""What the commands end on."""

import pytest
from conftest import shared_data
from helpers import essays, exam_file
from rich.cells import cell_len

import markscheme

SUBJECTS = ["国語", "social_studies", "mathematics", "science", "English listening"]


def within(ended, width):
    lines = ended.out.splitlines()
    return len(lines) <= 40 and max(map(cell_len, lines)) <= width


def mixed_exam():
    choice = {"options": ["w", "x"], "answer": "A"}
    return exam_file(*({**choice, "subject": SUBJECTS[n % 5]} for n in range(50)))


def test_a_run_of_three_models_ends_on_their_comparison(server, cli):
    server.respond = lambda call: "A" if call.body["model"] == "good" else "B"
    models = [
        word for m in ("poor", "good", "bad") for word in ("--model", f"openai/{m}")
    ]
    ended = cli("run", mixed_exam(), *models)
    assert within(ended, 120) and "exam-good is ahead of" in ended.said
    assert ended.out.index("exam-good") < ended.out.index("exam-poor")


@pytest.mark.parametrize("width", [60, 80, 120])
@pytest.mark.parametrize("command", ["score", "compare"])
def test_many_runs_fit_the_screen_and_the_rest_is_behind_a_flag(
    command, width, cli, monkeypatch
):
    for run in range(36):
        answers = {f"q{n}": "AB"[n > run] for n in range(1, 51 - run % 3)}
        markscheme.run(mixed_exam(), answers=answers, name=f"a-long-name-of-run-{run}")
    monkeypatch.setenv("COLUMNS", str(width))
    ended = cli(command)
    assert within(ended, width) and "more runs" in ended.said
    monkeypatch.delenv("COLUMNS")
    full = cli(command, "--full").out
    assert all(f"a-long-name-of-run-{run}" in full for run in range(36))


@pytest.mark.full
def test_real_replies_are_imported_and_compared_within_the_screen(cli):
    data = shared_data("igakuqa")
    imported = cli("import", "igakuqa", "--data", data, "--subset", 2022)
    assert within(imported, 120) and within(cli("compare"), 120)


def test_thin_rows_are_left_out_unless_they_are_asked_for(cli):
    subjects = ["art"] * 10 + ["law"] * 10 + ["heraldry"]
    exam = exam_file(*({"answer": "1", "subject": each} for each in subjects))
    markscheme.run(exam, answers={f"q{n}": "1" for n in range(1, 22)})
    shown = cli("score").out
    assert "\nlaw " in shown and "\nheraldry " not in shown
    assert "\nheraldry " in cli("score", "--by", "subject").out


def test_a_subset_is_counted_out_of_its_own_size(cli):
    exam = exam_file(*[{"answer": "1"}] * 10, subsets={"mini": ["q1", "q2", "q3"]})
    markscheme.run(exam, answers={"q1": "1", "q2": "1"}, subset="mini", limit=2)
    assert "2 of 3 items of subset mini" in cli("score").said


def test_a_judge_that_was_just_given_is_not_advised(server, cli):
    server.respond = lambda call: "No verdict."
    ended = cli("run", essays(2), "--answers", "essays.jsonl", "--judge", "openai/j")
    assert ended.code == 3 and "--judge" not in ended.err
