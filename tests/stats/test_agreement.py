"""Agreement statistics and corrected means, against SciPy, published figures and simulation."""

import csv
import math
import subprocess
import sys

import numpy as np
import pytest
from conftest import shared_data
from helpers import jsonl, quiz, write
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import markscheme
from markscheme.stats import agreement, correlations
from markscheme.stats.corrected import corrected_mean
from markscheme.stats.differences import jensen_shannon, sign_flip_p

PAIRS = st.lists(
    st.tuples(st.integers(0, 6), st.integers(-40, 40)), min_size=3, max_size=60
)


def table(name):
    with (shared_data("ratings") / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["pearson", "spearman", "kendall"])
def test_a_side_with_no_variance_has_no_correlation(kind):
    measure = getattr(correlations, kind)
    flat, rising = np.full(4, 0.1), np.arange(4.0)
    assert math.isnan(measure(flat, rising)) and math.isnan(measure(rising, flat))
    assert math.isnan(measure(flat[:0], rising[:0]))
    assert measure(rising[:2], -rising[:2]) == pytest.approx(-1)


@pytest.mark.filterwarnings("error")
@given(PAIRS)
def test_samples_ranked_together_give_what_each_gives_alone(pairs):
    x, y = np.array(pairs, dtype=float).T
    dice = np.random.default_rng(0)
    samples = [dice.integers(0, len(x), size) for size in (1, 2, 2, 9, 9, 9, 30)]
    alone = [correlations.spearman(x[rows], y[rows]) for rows in samples]
    assert sorted(correlations.spearman_of_samples(x, y, samples)) == pytest.approx(
        sorted(value for value in alone if not math.isnan(value)), abs=1e-12
    )


@pytest.mark.filterwarnings("error")
def test_the_distance_is_in_bits_takes_weights_and_is_never_nan():
    assert jensen_shannon(np.array([3.0, 0]), np.array([0, 0.2])) == pytest.approx(1)
    assert jensen_shannon(np.zeros(2), np.ones(2)) == 0
    assert jensen_shannon(np.ones(2), np.zeros(2)) == 0
    for weights in np.random.default_rng(0).random((200, 5)):
        assert 0 <= jensen_shannon(weights, weights * 3) < 1e-7


def test_the_exact_paired_test_is_not_swayed_by_rounding():
    dice = np.random.default_rng(0)
    for _ in range(100):
        tenths = dice.integers(1, 4, 7) * dice.choice([-1.0, 1], 7)
        exact = stats.permutation_test(
            (tenths,), np.sum, permutation_type="samples", n_resamples=np.inf
        )
        assert sign_flip_p(tenths / 10, np.arange(7)) == pytest.approx(exact.pvalue)


def test_running_and_scoring_do_not_import_scipy_stats():
    exam = quiz(2, percent_correct=60)
    answers = jsonl("a.jsonl", [{"id": f"q{n}", "reply": "A"} for n in (1, 2)])
    program = f"""
import sys, markscheme
markscheme.run({str(exam)!r}, answers={str(answers)!r})
assert "percentile" in markscheme.score().runs[0].metrics
assert "scipy.stats" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_kappa_and_alpha_match_their_worked_examples():
    one, other = np.repeat([[1.0, 1, 0, 0], [1, 0, 1, 0]], [20, 5, 10, 15], axis=1)
    kappa, confusion = agreement.kappa(one, other, np.arange(50))
    assert (kappa.value, confusion.counts) == (pytest.approx(0.4), [[15, 10], [5, 20]])
    # Krippendorff's four observers of twelve units, with missing values.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    ratings = np.array(
        [[np.nan if value == "." else int(value) for value in row] for row in observers]
    ).T
    assert agreement.alpha(ratings, np.arange(12)).value == pytest.approx(
        0.849, abs=5e-4
    )


def test_intervals_of_correlations_cover_with_clusters():
    dice, covered = np.random.default_rng(1), 0
    for _ in range(150):
        draws = dice.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 100)
        x, y = (np.repeat(draws[:20], 4, axis=0) + 0.5 * draws[20:]).T
        found = agreement.correlation("pearson", x, y, np.arange(80) // 4)
        covered += found.low <= 0.6 <= found.high
    assert covered >= 138


@pytest.mark.parametrize(
    "file, raters, blank_as", [("tifa_800.csv", 2, None), ("dsg_tifa160.csv", 5, 0)]
)
def test_the_published_correlations_come_out(file, raters, blank_as):
    wanted = [row for row in table("published.csv") if row["file"] == file]
    found = markscheme.agreement(
        table=shared_data("ratings") / file,
        human=[f"human_{n}" for n in range(1, raters + 1)],
        judge=list(dict.fromkeys(row["metric"] for row in wanted)),
        blank_as=blank_as,
    )
    by_metric = {pair.judge: pair.dimensions[0] for pair in found.pairs}
    assert len(wanted) >= 12
    for row in wanted:
        figure = getattr(
            by_metric[row["metric"]], row["statistic"].split()[0].removesuffix("_b")
        )
        assert (
            figure.low
            < figure.value
            == pytest.approx(float(row["recomputed"]), abs=1e-6)
        )


def test_blank_cells_are_left_out_and_counted(cli):
    path = shared_data("ratings") / "dsg_tifa160.csv"
    people = ",".join(f"human_{n}" for n in range(1, 6))
    ended = cli(
        "agreement",
        "--table",
        path,
        "--human",
        people,
        "--judge",
        "dsg_mplug",
        "--by",
        "system",
        "--json",
    )
    rows = [row for row in table(path.name) if row["dsg_mplug"]]
    means = [
        np.mean([float(row[name]) for name in people.split(",") if row[name]])
        for row in rows
    ]
    assert ended.json["pearson"]["value"] == pytest.approx(
        stats.pearsonr(means, [float(r["dsg_mplug"]) for r in rows])[0]
    )
    assert (
        ended.json["n"],
        ended.json["blank_cells"],
        ended.json["rows_left_out"],
    ) == (795, 10, 5)
    assert "10 blank cells" in ended.err
    assert [
        (each["unit"], each["n"]) for each in ended.json["pairs"][0]["over_runs"]
    ] == [("system", 5)]


@pytest.mark.parametrize(
    "rows, why",
    [("1,1\n0,1", "too few"), ("", "too few"), ("1,1\n0,1\n1,1\n0,1", "no variance")],
)
def test_a_reason_stands_in_place_of_a_number(cli, rows, why):
    arguments = (
        "agreement",
        "--table",
        write("t.csv", f"a,b\n{rows}"),
        "--human",
        "a",
        "--judge",
        "b",
    )
    found = cli(*arguments, "--json").json["spearman"]
    assert found["value"] is None and why in found["why"] and why in cli(*arguments).out


def test_tables_as_people_save_them_and_as_they_spoil_them(cli):
    plain = markscheme.agreement(
        table=write("a.csv", "h,j\n1,0.5\n0,0.25\n1,1\n0,\n"), human="h", judge="j"
    )
    typed = write(
        "b.csv",
        "Ratings\r\n H ;J\r\nYes;0,5\r\n０;25%\r\nTRUE;1\r\nno;N/A\r\n",
        "utf-16",
    )
    assert markscheme.agreement(table=typed, human="h", judge="j") == plain
    totalled = markscheme.agreement(
        table=write("d.csv", "x,h,j\na,1,0.5\nb,0,0.25\nc,1,1\nTotal,2,1.75"),
        human="h",
        judge="j",
    )
    assert totalled.pearson == plain.pearson and "line 5" in totalled.warnings[0]
    ended = cli(
        "agreement",
        "--table",
        write("c.csv", "h,j\n1,2\n3,inf\n"),
        "--human",
        "h",
        "--judge",
        "j",
    )
    assert ended.code == 2 and "c.csv, line 3, column 'j'" in ended.err
    assert (
        "two ways"
        in cli(
            "agreement",
            "--table",
            write("c.csv", 'h,j\n"1,000",2'),
            "--human",
            "h",
            "--judge",
            "j",
        ).err
    )


def test_corrected_intervals_cover_real_ratings_and_are_narrower():
    rows = table("tifa_800.csv")
    people = np.array(
        [(float(row["human_1"]) + float(row["human_2"])) / 2 for row in rows]
    )
    judge, dice, trials = (
        np.array([float(row["tifa_mplug-large"]) for row in rows]),
        np.random.default_rng(0),
        [],
    )
    for _ in range(1000):
        drawn = np.isin(np.arange(800), dice.choice(800, 100, replace=False))
        found = corrected_mean(
            judge, np.where(drawn, people, np.nan), 4, yes_or_no=False
        )
        alone = stats.t.ppf(0.975, 99) * stats.sem(people[drawn])
        trials.append(
            (
                abs(found.value - people.mean()) <= found.reach,
                2 * found.reach,
                2 * alone,
            )
        )
    covered, width, width_alone = np.mean(trials, axis=0)
    print(
        f"covered {covered:.1%}, width {width:.3f}, alone {width_alone:.3f}, alone of 800 {width_alone * 0.875**0.5:.3f}"
    )
    assert covered >= 0.93 and width < width_alone * 0.875**0.5


@pytest.mark.parametrize(
    "false_passes, size", [(0.05, 20), (0.1, 30), (0.3, 50), (1, 30)]
)
def test_corrected_intervals_cover_for_a_lenient_judge(false_passes, size):
    dice = np.random.default_rng(2)
    people = (dice.random(400) < 0.4).astype(float)
    judge, covered = np.maximum(people, dice.random(400) < false_passes), 0
    for _ in range(400):
        found = corrected_mean(
            judge,
            np.where(dice.permutation(400) < size, people, np.nan),
            1,
            yes_or_no=True,
        )
        covered += abs(found.value - people.mean()) <= found.reach
    assert covered >= 0.93 * 400


def test_the_further_marks_do_halve_the_interval():
    dice = np.random.default_rng(3)
    judge, order = dice.random(5000), np.arange(5000)
    people = judge + dice.normal(0, 0.3, 5000)
    first = corrected_mean(judge, np.where(order < 300, people, np.nan), 1, False)
    later = corrected_mean(
        judge, np.where(order < 300 + first.more, people, np.nan), 1, False
    )
    assert later.reach == pytest.approx(first.reach / 2, rel=0.1)
