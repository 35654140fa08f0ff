"""The statistics against real cohorts and in simulation. With `-s` these print the figures in the docs."""

import csv
import random
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import shared_data
from helpers import exam_file, jsonl
from scipy import stats
from scipy.special import expit

import markscheme
from markscheme.analysis.markings import Marking
from markscheme.analysis.measures import cluster_codes
from markscheme.analysis.students import against_students
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.marks import Answer, RightOrWrongMark
from markscheme.stats import differences, standing
from markscheme.stats.intervals import Cells, Repeats


def cohorts():
    """Each cohort's students by items, as 0 and 1."""
    folder = shared_data("students")

    def read(name):
        return list(csv.DictReader((folder / name).read_text().splitlines()))

    def scored(name, rows):
        key = {
            row["item"]: row["key"] for row in read("keys.csv") if row["file"] == name
        }
        return np.array(
            [[row[item] == right for item, right in key.items()] for row in rows],
            dtype=int,
        )

    fims = read("fims_aus_jpn_math.csv")
    yield "FIMS", scored("fims_aus_jpn_math.csv", fims)
    for country in ("AUS", "JPN"):
        yield (
            f"FIMS {country}",
            scored(
                "fims_aus_jpn_math.csv",
                [row for row in fims if row["country"] == country],
            ),
        )
    yield "SAT12", scored("sat12_science.csv", read("sat12_science.csv"))
    yield (
        "CLoSE",
        np.array(
            [list(row.values()) for row in read("close_grade6_reading.csv")], dtype=int
        ),
    )


def test_the_percentile_is_within_its_band_at_every_total_of_real_cohorts():
    for name, marks in cohorts():
        rates, totals = marks.mean(0).tolist(), marks.sum(1)
        worst = [
            max(
                abs(
                    standing.standing(rates, total, sd)[0]
                    - 100 * (totals < total).mean()
                )
                for total in range(len(rates) + 1)
            )
            for sd in (standing.USUAL_SD, standing.ability_sd(rates, totals.std()))
        ]
        print(
            f"\n{name}: {marks.shape}, worst error {worst[0]:.1f}, tuned {worst[1]:.1f}",
            end="",
        )
        assert worst[0] <= standing.BAND and worst[1] <= standing.TUNED_BAND


def test_the_fitted_totals_have_the_given_mean_and_spread():
    rates = [0, 0.1, 0.45, 0.5, 0.8, 0.97, 1]
    shares, marks = (
        standing.totals(rates, standing.ability_sd(rates, 1.1)),
        np.arange(8),
    )
    assert (shares.sum(), shares @ marks) == pytest.approx((1, sum(rates)))
    assert np.sqrt(shares @ (marks - sum(rates)) ** 2) == pytest.approx(1.1, abs=1e-4)
    assert standing.standing([0.3], 1) == pytest.approx((70, 30))


def test_standing_is_for_each_subject_and_tuned_where_the_exam_allows():
    items = [
        {"answer": "1", "subject": subject, "percent_correct": 50}
        for subject in ("art", "law")
        for _ in range(10)
    ]
    exam = exam_file(*items, students={"total_sd": {"law": 3.5}})
    answers = jsonl(
        "a.jsonl",
        [{"id": f"q{n}", "reply": str(int(n % 10 < 8))} for n in range(1, 21)],
    )
    (run,) = markscheme.run(exam, answers=answers).runs
    art, law = (
        run.by["subject"][name].metrics["percentile"] for name in ("art", "law")
    )
    assert "percentile" not in run.metrics
    assert (art.high - art.value, law.high - law.value) == pytest.approx((9, 5))
    assert 50 < law.value < art.value < 100 - art.ties
    assert (
        markscheme.run(exam, answers=answers, only={"subject": "art"}, out="art")
        .runs[0]
        .metrics["percentile"]
        == art
    )
    with pytest.raises(markscheme.InputError, match="in marks"):
        markscheme.run(
            exam_file(*items, students={"total_sd": {"law": 35}}), answers=answers
        )


GAKUCHO_GROUPS = [2, 4, 3, 1, 1, 1, 1, 1, 3, 2, 2, 2, 2, 3, 3, 2, 3, 3, 2, 3]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("Gakucho", GAKUCHO_GROUPS),
        ("mini", [1, 2, 3, 4] * 25),
        ("GenExam", [1, 2, 3, 4] * 100),
    ],
)
@pytest.mark.full
def test_intervals_cover_in_simulation_with_clustered_items(name, sizes):
    dice, draws, covered = np.random.default_rng(1), 2000, []
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    items = np.arange(draws * len(clusters))
    cells = Cells(items, items // len(clusters), np.tile(clusters, draws))
    for level in (-4, -2, 0, 1, 3):
        for spread in (0, 1, 2.5):
            for repeats in (1, 5):
                shared = spread * dice.normal(size=(draws, len(sizes)))[:, clusters]
                values = (
                    dice.binomial(
                        repeats, expit(level + shared + dice.normal(size=shared.shape))
                    )
                    / repeats
                )
                truth = stats.norm(level, np.hypot(spread, 1)).expect(expit)
                found = cells.estimate(values.ravel())
                covered.append(((found.low <= truth) & (truth <= found.high)).mean())
    print(f"\n{name}: coverage from {min(covered):.1%} to {max(covered):.1%}", end="")
    assert min(covered) >= 0.92


@pytest.mark.parametrize("size", [2, 4, 8, 20])
def test_intervals_cover_in_simulation_with_repeats_and_few_items(size):
    dice, draws, covered = np.random.default_rng(2), 4000, []
    items = np.arange(draws * size)
    cells = Cells(items, items // size, items % size)
    for level, spread, repeats in product((-3, -1, 0, 2), (0.01, 1, 3), (2, 3, 8)):
        chances = expit(dice.normal(level, spread, len(items)))
        values = dice.binomial(repeats, chances) / repeats
        attempts = Repeats(np.full(len(items), repeats), values * (1 - values))
        found = cells.estimate(values, repeats=attempts)
        truth = expit(stats.norm(level, spread).ppf(np.arange(0.5, 999) / 999)).mean()
        covered.append(((found.low <= truth) & (truth <= found.high)).mean())
    print(
        f"\n{size} items: coverage from {min(covered):.1%} to {max(covered):.1%}",
        end="",
    )
    assert min(covered) >= 0.92


def simulated(items, dice, like_students, repeats):
    """Both kinds get an item right as often as the students did, and differ only in how they err."""
    attempts, marks = [], []
    for item in items:
        wrong = [kind for kind in item.types if not kind.correct and kind.answers]
        weights = [kind.share if like_students else len(kind.answers) for kind in wrong]
        for repeat in range(repeats):
            right = dice.random() < item.student_correct_rate
            kind = (
                next(k for k in item.types if k.correct)
                if right
                else dice.choices(wrong, weights)[0]
            )
            attempts.append(
                AttemptRecord(item, repeat, answer=Answer(outcome="answered"))
            )
            marks.append(RightOrWrongMark(correct=right, type_id=kind.id))
    run = SimpleNamespace(attempts=attempts)
    return against_students(Marking(run, judge=None, marks=marks, by_judge={}))


@pytest.mark.full
def test_candidates_that_err_like_students_are_told_from_random_ones(
    gakucho, monkeypatch
):
    monkeypatch.setattr(differences, "_RESAMPLES", 0)
    items, dice = (
        [item for item in gakucho.values() if item.format == "choice"],
        random.Random(2),
    )
    for repeats, least in ((1, 0.2), (10, 0.9)):
        like, unlike = (
            [simulated(items, dice, kind, repeats) for _ in range(100)]
            for kind in (True, False)
        )
        hits, false_alarms = (
            np.mean([run.likeness.verdict == "like students" for run in runs])
            for runs in (like, unlike)
        )
        means = [
            np.mean([run.likeness.excess.value for run in runs])
            for runs in (like, unlike)
        ]
        print(
            f"\n{repeats} repeats: found {hits:.0%} and {false_alarms:.0%}, excess {means[0]:.3f} and {means[1]:.3f}",
            end="",
        )
        assert hits >= least and false_alarms <= 0.06
        assert means[0] > 0.08 and abs(means[1]) < 0.02
    assert np.mean([run.distance for run in like]) < np.mean(
        [run.distance for run in unlike]
    )


def test_the_paired_test_is_the_sign_test_for_right_and_wrong():
    for wins, losses in ((4, 0), (9, 2), (40, 22)):
        gaps = np.array([1.0] * wins + [-1.0] * losses + [0.0] * 30)
        assert differences.sign_flip_p(gaps, np.arange(len(gaps))) == pytest.approx(
            stats.binomtest(wins, wins + losses).pvalue, abs=0.002
        )
    assert differences.sign_flip_p(np.ones(40), np.arange(40) // 10) == 0.125


def test_holm():
    assert differences.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx(
        [0.09, 0.04, 0.09, 0.9]
    )


def test_the_rank_correlation_is_spearmans(gakucho):
    items = list(gakucho.values())
    theirs = np.array([item.student_correct_rate for item in items])
    ours = (np.random.default_rng(3).random(44) < theirs).astype(float)
    value, low, high = differences.rank_correlation(ours, theirs, cluster_codes(items))
    assert (
        low < value == pytest.approx(stats.spearmanr(ours, theirs).statistic)
        and value < high
    )
    assert high - low > 0.4
