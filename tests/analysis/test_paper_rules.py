"""Scale scores by item parameters, prohibited options, and withdrawn items."""

import numpy as np
import pytest
from helpers import exam_file, jsonl, picture, rows, write
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import norm

import markscheme
from markscheme.stats.irt import MISFIT, ability, chances, person_fit

CHOICE = {"options": ["w", "x", "y", "z"], "answer": "A"}
GRADED = [
    {**CHOICE, "irt": {"a": 1.5, "b": b, "c": 0.1}}
    for b in np.linspace(-2, 2, 20).tolist()
]


def sit(exam, replies, **more):
    answers = [{"id": f"q{n}", "reply": reply} for n, reply in enumerate(replies, 1)]
    name = f"{abs(hash(tuple(replies)))}.jsonl"
    (run,) = markscheme.run(exam, answers=jsonl(name, answers), **more).runs
    return run


def test_ability_is_the_posterior_mean_by_integration():
    parameters = np.array([[1.2, -1, 0.2], [0.8, 0, 0], [2, 0.5, 0.25]])
    right = np.array([1.0, 0, 1])

    def moment(power):
        def density(theta):
            a, b, c = parameters.T
            chance = c + (1 - c) / (1 + np.exp(-a * (theta - b)))
            return (
                theta**power
                * norm.pdf(theta)
                * np.where(right, chance, 1 - chance).prod()
            )

        return quad(density, -8, 8)[0]

    mean = moment(1) / moment(0)
    found = ability(parameters, right)
    assert found.mean == pytest.approx(mean, abs=1e-3)
    assert found.sd == pytest.approx((moment(2) / moment(0) - mean**2) ** 0.5, abs=1e-3)


@given(
    st.lists(
        st.tuples(
            st.floats(0.1, 9), st.floats(-5, 5), st.floats(0, 0.5), st.booleans()
        ),
        min_size=1,
        max_size=30,
    )
)
def test_a_right_answer_never_lowers_ability(items):
    table = np.array(items, dtype=float)
    parameters, right = table[:, :3], table[:, 3]
    wrong_first, right_first = (np.r_[first, right[1:]] for first in (0, 1))
    assert (
        ability(parameters, right_first).mean
        >= ability(parameters, wrong_first).mean - 1e-9
    )


def test_person_fit_is_standard_at_the_true_ability():
    dice = np.random.default_rng(0)
    parameters = np.c_[dice.uniform(1, 3, 45), dice.normal(0, 1, 45), np.full(45, 0.2)]
    chance = chances(parameters, np.array([0.5]))[:, 0]
    fits = [
        person_fit(parameters, 1.0 * (dice.random(45) < chance), 0.5)
        for _ in range(2000)
    ]
    assert np.mean(fits) == pytest.approx(0, abs=0.07)
    assert np.std(fits) == pytest.approx(1, abs=0.07)
    assert np.mean(np.array(fits) < MISFIT) == pytest.approx(0.05, abs=0.025)


def test_the_same_marks_on_other_items_give_another_score(cli):
    exam = exam_file(*GRADED, irt={"slope": 100, "intercept": 500}, grades={"A": 450})
    (usual,) = sit(exam, "A" * 10 + "B" * 10).papers
    odd_run = sit(exam, "B" * 10 + "A" * 10)
    (odd,) = odd_run.papers
    assert usual.marks == odd.marks == 10
    assert odd.scaled < 450 < usual.scaled < 510
    assert (usual.grade, usual.fits_students) == ("A", True)
    assert (odd.grade, odd.fits_students) == (None, False)
    assert any("missed easy items" in warning for warning in odd_run.warnings)
    shown = cli("score", "--full").out
    assert f"{usual.scaled:.1f} ± {usual.standard_error:.1f}" in shown
    assert "unlike a student's" in shown


def test_an_open_item_leaves_the_scale_score_a_range():
    exam = exam_file(*GRADED)
    (wrong,), (right,) = (sit(exam, "A" * 19 + last).papers for last in "BA")
    for more in ({"limit": 19}, {}):
        (open_,) = sit(exam, [*"A" * 19, "A or B"], **more).papers
        assert (open_.scaled, open_.standard_error, open_.person_fit) == (None,) * 3
        assert (open_.scaled_least, open_.scaled_most) == (wrong.scaled, right.scaled)


def test_d_multiplies_the_discriminations_and_a_sheet_can_give_them():
    write("sheet.csv", "id,question,A,B,answer,irt_a,irt_b\nq1,Q?,x,y,A,1.7,-0.5\n")
    by_file = exam_file({**CHOICE, "irt": {"b": -0.5}}, irt={"d": 1.7})
    assert sit(by_file, "A").papers[0].scaled == sit("sheet.csv", "A").papers[0].scaled


@pytest.mark.parametrize(
    ("items", "fields", "message"),
    [
        ([GRADED[0], CHOICE], {}, "q2 has none"),
        ([CHOICE], {"irt": {"slope": 2}}, "q1 has none"),
        (GRADED[:1], {"scale": {"0": 0, "1": 9}}, "Keep one"),
        ([{**CHOICE, "irt": {"b": 0, "c": 20}}], {}, "less than 1"),
        ([{**CHOICE, "irt": {"a": -1, "b": 0}}], {}, "greater than 0"),
        ([{**CHOICE, "irt": {"a": 1}}], {}, "'b' is missing"),
        ([{**CHOICE, "prohibited": "A"}], {}, "in the key too"),
        ([{**CHOICE, "prohibited": "Q"}], {}, "not one of the options"),
        ([{"conditions": "Sound.", "withdrawn": "credited"}], {}, "no use for this"),
        ([{"answer": "2", "boxes": "two"}], {}, "①②.③"),
    ],
)
def test_unsound_rules_are_named(cli, items, fields, message):
    ended = cli("check", exam_file(*items, **fields))
    assert (ended.code, message in ended.out + ended.err) == (2, True)


@pytest.mark.parametrize(
    ("replies", "least", "most", "passed"),
    [
        (["A", "A", "A, B", "A"], 0, 0, True),
        (["B", "C", "A, B", "A"], 1, 1, True),
        (["B", "B", "A, B", "A"], 2, 2, False),
        (["A", "A", "C, D", "A"], 2, 2, False),
        (["B", "", "A, B", "A"], 1, 1, True),
        (["B", "C or D", "A, B", "A"], 1, 2, None),
        (["B", None, "A, B", "A"], 1, 2, None),
    ],
)
def test_prohibited_options_fail_any_marks(replies, least, most, passed):
    banned = {**CHOICE, "prohibited": "B"}
    several = {**CHOICE, "answer": "A, B", "prohibited": "C, D"}
    exam = exam_file(banned, banned, several, CHOICE, pass_mark=1, prohibited_to_fail=2)
    (paper,) = sit(exam, replies).papers
    assert (paper.prohibited_least, paper.prohibited_most) == (least, most)
    assert paper.prohibited == (least if least == most else None)
    assert paper.passed is passed


def test_a_judges_reading_decides_what_was_chosen(server):
    server.respond = lambda call: '{"reasoning": "", "answer": "B"}'
    exam = exam_file({**CHOICE, "prohibited": "B"})
    (paper,) = sit(exam, ["Hmm, the second."], judge="openai/judge").papers
    assert (paper.prohibited, paper.prohibited_items) == (1, ("q1",))


def test_withdrawing_an_item_marks_stored_replies_again_at_no_cost(server):
    server.respond = lambda call: "Answer: B"
    found = []
    for ruling in ({}, {"withdrawn": "credited"}, {"withdrawn": "annulled"}):
        exam = exam_file({**CHOICE, **ruling}, {**CHOICE, "answer": "B"})
        accuracy = markscheme.run(exam, model="openai/m").runs[0].metrics["accuracy"]
        found.append((accuracy.value, accuracy.n, rows("marks", "out_of")[0]))
    assert found == [(0.5, 2, (0, 1)), (1, 2, (1, 1)), (1, 1, (0, 0))]
    assert len(server.calls) == 2


def test_descriptions_are_asked_for_by_figure(server, cli):
    write("exam/a.png", picture())
    write("exam/b.png", picture("blue"))
    items = [{**CHOICE, "images": name} for name in ("a.png", "b.png")]
    exam = exam_file(*items, descriptions={"./a.png": "A red square."})
    run = ("run", exam, "--model", "openai/m", "--descriptions")
    ended = cli(*run)
    assert (ended.code, "some figure in q2" in ended.err) == (2, True)
    assert cli(*run, "--limit", 1).code == 0
    (call,) = server.calls
    assert ("[A red square.]" in call.text, call.images) == (True, [])


def test_a_pass_mark_in_raw_marks_is_caught_under_a_model():
    problems = markscheme.check(exam_file(*GRADED, pass_mark=10)).problems
    assert ["give it as a scale score" in each.message for each in problems] == [True]


def test_a_credited_item_needs_no_answer():
    exam = exam_file({**CHOICE, "withdrawn": "credited"}, CHOICE, pass_mark=2)
    (paper,) = sit(exam, [None, "A"]).papers
    assert (paper.marks, paper.passed) == (2, True)


def test_scans_of_verbatim_and_withdrawn_items_are_marked(server):
    server.respond = lambda call: '{"reasoning": "", "answer": "A"}'
    exam = exam_file({**CHOICE, "verbatim": True}, {**CHOICE, "withdrawn": "credited"})
    write("scan.png", picture())
    scans = jsonl("scans.jsonl", [{"id": f"q{n}", "reply": "scan.png"} for n in (1, 2)])
    markscheme.run(exam, answers=scans, judge="openai/judge")
    assert (rows("status", "correct"), len(server.calls)) == ([("marked", True)] * 2, 1)
