"""Levels and criteria: the judge decides each, and we add them up."""

import json
from pathlib import Path

import pytest
from helpers import answer_in, exam_file, item, mark_reply, rows, says, write
from hypothesis import given
from hypothesis import strategies as st
from rubrics import CRITERIA, LEVELS, as_it_says, decided, sit

import markscheme
from markscheme.marking.judges.quotations import Quotable
from markscheme.marking.methods import worth_of

JUDGE = "openai/j"


@pytest.mark.parametrize("judge", [JUDGE, "anthropic/j", "google/j"])
def test_criteria_add_up_and_one_level_applies(server, judge):
    server.respond = as_it_says
    exam = exam_file({"criteria": CRITERIA}, {"levels": LEVELS}, {"criteria": CRITERIA})
    run = sit(exam, "Oxygen [0, 1]", "A gap [2]", "All [1, 1]", judge=judge)
    assert rows("marks", "out_of", "correct", "awarded", "doubtful") == [
        (2, 3, False, [0, 2], False),
        (2, 4, False, [2], False),
        (3, 3, True, [1, 2], False),
    ]
    assert rows("point_reasons", "quotes")[1] == (["On level_1."], ["A gap [2]"])
    assert run.headlines == ["marks"]
    assert run.metrics["marks"].value == pytest.approx(0.7)
    assert run.metrics["accuracy"].value == pytest.approx(1 / 3)


def test_the_best_alternative_counts_up_to_the_items_marks(server):
    server.respond = as_it_says
    either = {
        "marks": 3,
        "criteria": CRITERIA,
        "alternatives": [{"levels": LEVELS[1:]}],
    }
    any_two = {"marks": 2, "criteria": [{"text": text} for text in "abc"]}
    exam = exam_file(either, either, any_two)
    run = sit(exam, "[1, 0, 2]", "[1, 1, 2]", "[1, 1, 1]", judge=JUDGE)
    assert rows("marks") == [(2,), (3,), (2,)]
    # The criteria of a scheme that did not count lose nothing.
    assert run.lost_criteria == []


def test_a_total_that_the_judge_adds_is_ignored(server):
    server.respond = lambda call: json.dumps(
        json.loads(decided(call, [1, 0])) | {"total": 3, "marks": 3}
    )
    sit(exam_file({"criteria": CRITERIA}), "Oxygen", judge=JUDGE)
    assert rows("marks") == [(1,)]


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"levels": LEVELS}, {"level_1": {"marks": 3}}),
        ({"levels": LEVELS}, {"level_1": {"marks": True}}),
        ({"levels": LEVELS}, {"marks": 4}),
        ({"criteria": CRITERIA}, {"criterion_1": {"met": True}}),
        ({"criteria": CRITERIA[:1]}, {"criterion_1": {"met": "partly"}}),
        (
            {"criteria": [CRITERIA[1] | {"partial": True}]},
            {"criterion_1": {"marks": 2.5}},
        ),
        (
            {"criteria": [CRITERIA[1] | {"partial": True}]},
            {"criterion_1": {"marks": -1}},
        ),
    ],
)
def test_a_verdict_outside_the_scheme_is_never_a_mark(server, fields, verdict):
    server.respond = lambda call: json.dumps(verdict)
    assert sit(exam_file(fields), "Words", judge=JUDGE).counts["failed"] == 1
    assert len(server.calls) == 3


def test_a_quotation_that_is_not_in_the_answer_makes_the_mark_doubtful(server):
    def respond(call):
        verdict = json.loads(decided(call, [1, 1]))
        verdict["criterion_2"]["quote"] = "it relights a splint"
        return json.dumps(verdict)

    server.respond = respond
    exam = exam_file({"criteria": CRITERIA}, grades={"A": 3, "B": 1})
    run = sit(exam, "It is oxygen.", judge=JUDGE)
    (paper,) = run.papers
    assert (run.doubtful, paper.marks, paper.grade) == (1, None, None)
    assert (paper.least, paper.so_far, paper.most) == (1, 3, 3)
    assert "not in the answer" in " ".join(run.warnings)

    markscheme.export(format="doubtful", to="doubts.csv", marker="Ana")
    assert "It is oxygen." in Path("doubts.csv").read_text("utf-8")
    (run,) = markscheme.import_results(write("m.csv", "id,marks\nq1,1\n")).runs
    assert (run.doubtful, run.papers[0].grade) == (0, "B")


def test_marks_with_no_quotation_are_told_of(server):
    server.respond = lambda call: decided(call, [1, 0], quote="N/A")
    run = sit(exam_file({"criteria": CRITERIA}), "Oxygen", judge=JUDGE)
    assert run.doubtful == 0
    assert "quoted nothing" in " ".join(run.warnings)


@pytest.mark.parametrize(
    ("answer", "quote", "holds"),
    [
        (
            "It is **oxygen**,\nas the splint relights.",
            "“it is oxygen as the splint”",
            True,
        ),
        ("First A. Then B. Last C.", "First A ... Last C", True),
        (r"so $v = \frac{a}{b}$", "v = \frac{a}{b}", True),
        (r"$\nu = 2 \times 3$", "\nu = 2 \times 3", True),
        (r"$A = \pi r^{2}$", "A = πr²", True),
        ("答えは５ｃｍです。", "5cm", True),
        ("x = 15", "x = 1", False),
        ("x = 1.5", "x = 15", False),
        ("x = -2", "x = 2", False),
        ("x < 2", "x > 2", False),
        ("It is not oxygen.", "It is oxygen", False),
        ("First A.", "First A ... Last C", False),
    ],
)
def test_quotations(answer, quote, holds):
    assert Quotable(answer).holds(quote) == holds


@given(st.lists(st.text(min_size=1, max_size=8), min_size=1, max_size=8), st.data())
def test_an_answer_holds_any_run_of_its_own_words(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    end = data.draw(st.integers(start + 1, len(words)))
    assert Quotable(" ".join(words)).holds(" ".join(words[start:end]))


def test_a_small_judge_is_asked_one_question_at_a_time(server):
    server.respond = lambda call: (
        "Yes" if "test" in call.text or "gap" in call.text else "No"
    )
    exam = exam_file({"criteria": CRITERIA}, {"levels": LEVELS})
    sit(exam, "Words", "Words", judge=JUDGE, judge_options={"mode": "probability"})
    assert rows("marks") == [(2,), (2,)]
    assert len(server.calls) == 4


def test_an_exam_can_bring_its_own_prompt_for_written_answers(server):
    server.respond = lambda call: (
        says(True) if "correct" in call.schema["properties"] else as_it_says(call)
    )
    items = {"criteria": CRITERIA}, {"conditions": "Sound."}
    sit(exam_file(*items), "{answer} [1, 0]", "Words", judge=JUDGE)
    prompt = "Be strict {{always}}.\nQ: {prompt}\n{scheme}\nA: {answer}"
    sit(
        exam_file(*items, written_judge_prompt=prompt),
        "{answer} [1, 0]",
        "Words",
        judge=JUDGE,
    )
    for call in server.calls[2:]:
        assert call.text.startswith("Be strict {always}.\nQ:")
        assert "You are an examiner" not in call.text
    assert {answer_in(call) for call in server.calls[2:]} == {
        "{answer} [1, 0]",
        "Words",
    }
    assert [run.judge_prompt for run in markscheme.score().runs] == [
        "markscheme",
        "exam",
    ]
    with pytest.raises(
        markscheme.InputError, match=r"line 2.*\{scheme\} and \{answer\}"
    ):
        markscheme.check(exam_file(*items, written_judge_prompt="{prompt}"))


def test_the_criteria_that_lose_most_are_counted_over_items(server, cli):
    server.respond = as_it_says
    run = sit(
        exam_file(*[{"criteria": CRITERIA}] * 3),
        ["[0, 1]", "[1, 1]"],
        "[1, 0]",
        "[1, 0]",
        judge=JUDGE,
    )
    assert [
        (each.text, each.lost, each.out_of, each.items) for each in run.lost_criteria
    ] == [
        ("Gives a test.", 4, 6, ["q2", "q3"]),
        ("Names the gas.", 0.5, 3, ["q1"]),
    ]
    assert "Gives a test." in cli("score", "--full").out
    assert "4 of 6" in markscheme.write_report().read_text("utf-8")


FINALS = [{"marks": 1, "answer": "12 m/s"}, {"marks": 2, "answer": "B"}]


@pytest.mark.parametrize(
    ("reply", "marks", "doubtful"),
    [
        (r"So \boxed{12\ \text{m/s}} and \boxed{B}", 3, False),
        (r"<answer>[\boxed{12}, \boxed{B}]</answer>", 3, False),
        (r"First \boxed{6}. In all: \boxed{12 m/s}, \boxed{B}", 3, False),
        (r"\boxed{20 m/s} \boxed{B}", 2, False),
        (r"\boxed{12 m/s} \boxed{C}", 1, False),
        (r"\boxed{12.1 m/s} \boxed{B}", 2, True),
        (r"\boxed{43.2 km/h} \boxed{B}", 2, True),
        (r"\boxed{B} \boxed{12 m/s}", 0, True),
        (r"\boxed{12 m/s} \boxed{B} \boxed{B}", 2, True),
        ("It is 12 m/s, and B.", 0, True),
    ],
)
def test_the_key_marks_final_answers_where_it_can(reply, marks, doubtful):
    asked = item(criteria=FINALS)
    _, mark = mark_reply(asked, reply)
    assert (worth_of(asked, mark).earned, bool(mark.doubt)) == (marks, doubtful)


@pytest.mark.parametrize(
    ("key", "reply", "found"),
    [
        ("M - m", r"\boxed{M - m}", "met"),
        ("M - m", r"\boxed{m - M}", "unsure"),
        ("R/r", r"\boxed{r/R}", "unsure"),
        ("R/r", r"\boxed{\frac{R}{r}}", "met"),
        ("M", r"\boxed{m}", "unsure"),
        ("mgh", r"\boxed{Mgh}", "unsure"),
        ("left", r"\boxed{Left}", "met"),
        ("12 m/s", r"So $\boxed{12}$ m/s, as expected.", "met"),
        ("12 m/s", r"So \boxed{12} in all.", "met"),
        ("12 m/s", r"So $\boxed{12}\ \text{km/h}$.", "unsure"),
        ("0.002", r"$\boxed{2} \times 10^{-3}$", "met"),
        ("2 J", r"$\boxed{2} \times 10^{3}\,\mathrm{J}$", "missed"),
    ],
)
def test_a_final_answer_is_read_with_its_case_and_its_tail(key, reply, found):
    asked = item(criteria=[{"answer": key}])
    _, mark = mark_reply(asked, reply)
    assert found == ("unsure" if mark.doubt else "met" if mark.awarded[0] else "missed")


def test_new_marks_decide_anew_whether_the_steps_need_a_judge(server):
    server.respond = lambda call: r"I divide. \boxed{12}"
    criteria = [{"marks": 1, "text": "Shows working."}, {"marks": 2, "answer": "12"}]
    for marks, status in ((2, "marked"), (3, "pending")):
        exam = exam_file({"marks": marks, "criteria": criteria})
        (run,) = markscheme.run(exam, model="openai/m").runs
        assert rows("status") == [(status,)]
    assert len(server.calls) == 1
    assert "too high" not in " ".join(run.warnings)


def test_the_judge_is_asked_only_what_the_key_leaves(server):
    server.respond = lambda call: decided(call, [1] * len(call.schema["properties"]))
    with_steps = {"criteria": CRITERIA, "alternatives": [{"criteria": FINALS}]}
    exam = exam_file(with_steps, with_steps, {"criteria": FINALS})
    replies = (
        r"\boxed{12} \boxed{B}",
        r"\boxed{12} \boxed{C}",
        r"\boxed{12.1 m/s} \boxed{C}",
    )
    run = sit(exam, *replies)
    assert (run.counts["pending"], run.doubtful) == (1, 1)
    assert "too high until a judge" in " ".join(run.warnings)
    run = sit(exam, *replies, judge=JUDGE)
    asked = sorted(list(call.schema["properties"]) for call in server.calls)
    assert asked == [["criterion_1"], ["criterion_1", "criterion_2"]]
    assert run.papers[0].marks == 3 + 3 + 1


def test_a_panel_votes_on_each_criterion(server):
    votes = {"a": [1, 0], "b": [1, 1], "c": [0, 1]}
    server.respond = lambda call: decided(call, votes[call.model])
    sit(
        exam_file({"criteria": CRITERIA}),
        "Words",
        judge=[f"openai/{name}" for name in votes],
    )
    assert rows("marks", "awarded", marker="panel") == [(3, [1, 2])]
    assert rows("status", marker="openai/a+openai/b") == [("pending",)]


def test_a_panel_that_agrees_on_the_total_gives_that_total(server):
    votes = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1]}
    server.respond = lambda call: decided(call, votes[call.model])
    any_one = {"marks": 1, "criteria": [{"text": text} for text in "xyz"]}
    sit(exam_file(any_one), "Words", judge=[f"openai/{name}" for name in votes])
    assert rows("marks", marker="panel") == [(1,)]


@pytest.mark.parametrize(
    ("quote", "doubtful"),
    [("reversible", 1), ("It is harm", 1), ("harmless and ... irreversible", 0)],
)
def test_a_part_of_a_word_is_no_quotation(server, quote, doubtful):
    server.respond = lambda call: decided(call, [4], quote)
    reply = "It is harmless and quite irreversible."
    assert sit(exam_file({"levels": LEVELS}), reply, judge=JUDGE).doubtful == doubtful


def test_the_audit_gives_labels_their_part_marks(server):
    server.respond = lambda call: '{"reasoning": "So.", "answer": "X: a"}'
    blanks = {"slots": {"X": ["a", "b"], "Y": ["a", "b"]}, "answer": ["a", "b"]}
    exam = exam_file(blanks | {"marks": 2, "partial_credit": True})
    labelled = write("known.csv", "id,reply,marks\nq1,X: a,1\n")
    (judge,) = markscheme.audit(exam, judge=JUDGE, labelled=labelled, repeats=1).judges
    assert (len(server.calls), [kind.wrong for kind in judge.kinds]) == (1, [0])


def test_the_audit_knows_too_many_marks_from_too_few(server):
    examples = [
        {"text": "The whole of it", "marks": 4},
        {"text": "Half of it only", "marks": 2},
    ]
    exam = exam_file({"levels": LEVELS, "examples": examples})

    def respond(call):
        fair = {"The whole": 4, "Half of i": 2}.get(answer_in(call)[:9], 0)
        return decided(call, [{"fair": fair, "kind": 4, "middling": 2}[call.model]])

    server.respond = respond
    judges = markscheme.audit(
        exam, judge=["openai/kind", "openai/fair", "openai/middling"], repeats=1
    ).judges
    assert judges[0].judge == "openai/fair"
    rates = {
        each.judge: (each.false_passes.value, each.false_fails.value) for each in judges
    }
    assert rates == {
        "openai/fair": (0, 0),
        "openai/kind": (1, 0),
        "openai/middling": pytest.approx((1 / 3, 1 / 3)),
    }
    labelled = write("known.csv", "id,reply,marks\nq1,Half of it again,2\n")
    (judge,) = markscheme.audit(
        exam, judge="openai/kind", labelled=labelled, repeats=1
    ).judges
    assert {kind.name: kind.wrong for kind in judge.kinds}[
        "labelled partly correct"
    ] == 1
