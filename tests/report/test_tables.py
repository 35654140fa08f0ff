"""The papers' tables, in every format."""

import csv
import io
from pathlib import Path

import pytest
from helpers import drawing_exam, essays, exam_file, picture, says, write
from services import verdict

import markscheme
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.assignments import HandMarking
from markscheme.store.folder import Store

AWKWARD = "=R&D_100%|x"


@pytest.fixture
def ablation():
    """Two subjects, each of 10 choices and one short answer, with images and without."""
    write("exam/a.png", picture())
    choice = {"options": ["w", "x"], "answer": "A", "images": ["a.png"]}
    kinds = [choice] * 10 + [{"answer": "abcd", "kind": "text"}]
    exam = exam_file(*({**k, "subject": s} for s in ("art", AWKWARD) for k in kinds))
    for images, right in ((True, 15), (False, 4)):
        answers = {f"q{n}": "AB"[n > right] for n in range(1, 23)}
        answers |= {"q11": "abcd", "q22": "abzz"}
        name = "seen" if images else "blind"
        labels = {"candidate": "m"}
        markscheme.run(exam, answers=answers, images=images, name=name, labels=labels)


def figures(table):
    return [[cell.figure.value for cell in row.cells] for row in table.rows]


def test_scores_choice_beside_f1_and_the_ablation(ablation):
    scores, both, images = markscheme.table()
    assert scores.columns == ["art", AWKWARD, "mean", "all"]
    assert figures(scores)[0] == pytest.approx([1, 4 / 11, 15 / 22, 15 / 22])
    assert figures(both)[0] == pytest.approx([1, 1, 0.4, 0.5, 0.7, 0.75])
    assert figures(images)[2] == pytest.approx([6 / 11, 4 / 11, 10 / 22])
    (f1,) = markscheme.table(metric="char_f1")
    assert figures(f1)[0] == pytest.approx([1, 0.5, 0.75, 0.75])


def test_names_stay_text_in_every_format(ablation, cli):
    assert r"=R\&D 100\%" in cli("table", "--format", "latex").out
    assert r"100%\|x" in cli("table", "--format", "markdown").out
    first, _ = csv.DictReader(io.StringIO(cli("table", "--format", "csv").out))
    assert (first["run"], first[f"'{AWKWARD}"]) == ("seen", "36.3636")
    assert cli("table", "--json").code == 0


def test_a_file_of_tables_is_replaced_and_no_other(ablation, cli):
    for name in ("t.md", "t.tex", "t.csv") * 2:
        assert cli("table", "--to", name).code == 0
    mine = cli("table", "--format", "latex").out + "My paper."
    write("paper.tex", mine)
    assert cli("table", "--to", "paper.tex").code == 2
    assert Path("paper.tex").read_text() == mine


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--metric", "acuracy"), "Did you mean 'accuracy'"),
        (("--by", "colour"), "here it can be"),
        (("--kind", "people"), "both a judge and people"),
        (("--published",), "no published table"),
        (("--to", "t.md", "--format", "latex"), "a name for markdown"),
        (("--to", "t.docx"), "must end in"),
    ],
)
def test_what_cannot_be_tabled_is_named(ablation, cli, flags, said):
    ended = cli("table", *flags)
    assert ended.code == 2 and said in ended.err


@pytest.mark.full
def test_a_run_stands_among_genexams_published_rows(server, genexam_data, cli):
    server.respond = lambda call: verdict([1] * call.text.count("?"))
    for path in sorted((genexam_data / "data/images").glob("*/*.png"))[:2]:
        write(f"drawn/{path.name}", path.read_bytes())
    markscheme.run(
        "genexam", data=genexam_data, answers="drawn", judge="openai/j", subset="mini"
    )
    tables = markscheme.table(published=True)
    assert [table.metric for table in tables] == ["strict", "relaxed"]
    for table in tables:
        (ours,) = (row for row in table.rows if not row.published)
        assert ours.judge == "openai/j" and len(table.rows) > 10
        assert len(table.columns) == 11
    said = cli("table", "--published").said
    assert "another judge (openai/j), on only" in said and "250 of 250" not in said


@pytest.mark.full
def test_peoples_marks_are_tabled_and_plotted_against_the_judges(server):
    server.respond = lambda call: says(True)
    markscheme.run(essays(4), answers="essays.jsonl", judge="openai/j")
    with Store(Path("results"), write=True) as store:
        by_hand = HandMarking(store)
        for answer in by_hand.answers:
            is_good = "good" in answer.attempt.answer.reply
            by_hand.save("Ana", answer, PersonInput(correct=is_good))
    (table,) = markscheme.table(kind="people", plot="people.svg")
    assert figures(table) == [[0.5], [1]]
    for name in ("people.svg", "people.pdf", "people.pdf"):
        markscheme.table(plot=name)
    assert "<svg" in Path("people.svg").read_text("utf-8")
    with pytest.raises(markscheme.InputError, match="left as it is"):
        markscheme.table(plot=write("paper.pdf", b"%PDF-1.4 my paper"))


def test_a_subject_called_mean_keeps_its_figure_in_csv(cli):
    exam = exam_file(*({"answer": "1", "subject": s} for s in ("mean", "median")))
    markscheme.run(exam, answers={"q1": "1", "q2": "2"})
    (row,) = csv.DictReader(io.StringIO(cli("table", "--format", "csv").out))
    assert (row["mean"], row["mean (2)"]) == ("100.0", "50.0")


def test_a_missing_answer_does_not_hide_doubt(cli):
    exam = exam_file(*[{"answer": "Paris"}] * 3)
    markscheme.run(exam, answers={"q1": "Answer: Paris", "q2": "Answer: Lyon"})
    assert "50.0†? (2/3)" in cli("table").said
    assert "could end at 33.3 to 100.0" in cli("table", "--format", "csv").out


def test_a_mean_over_subjects_is_not_shown_while_one_is_unmarked(server, cli):
    exam = drawing_exam(2)
    write(exam, exam.read_text().replace("Art", "Law", 1))
    Path("drawn/q1.png").unlink()
    server.respond = lambda call: verdict([1, 1])
    ended = cli("run", exam, "--answers", "drawn", "--judge", "openai/j")
    assert ") - - 1 of 2" in ended.said
