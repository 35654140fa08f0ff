"""Exact agreement and weighted kappa, against scikit-learn."""

import csv

import numpy as np
import pytest
from conftest import shared_data
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score

import markscheme
from markscheme.stats.agreement import weighted_kappa


def test_check_mat_equals_scikit_learn_and_is_ranked(cli):
    path = shared_data("ratings/check_mat.csv")
    lines = list(csv.DictReader(path.read_text().splitlines()))
    judges = list(lines[0])[2:]
    expected = {}
    for judge in judges:
        pairs = [
            (int(line["expert"]), int(line[judge])) for line in lines if line[judge]
        ]
        expert, marks = zip(*pairs, strict=True)
        expected[judge] = (
            accuracy_score(expert, marks),
            cohen_kappa_score(expert, marks, weights="quadratic"),
        )

    asked = [
        "agreement",
        "--table",
        path,
        "--human",
        "expert",
        "--judge",
        ",".join(judges),
    ]
    found = cli(*asked, "--json").json
    assert (found["exact"]["value"], found["weighted_kappa"]["value"]) == pytest.approx(
        expected[judges[0]]
    )
    for each in found["ranking"]:
        assert (
            each["exact"]["value"],
            each["weighted_kappa"]["value"],
        ) == pytest.approx(expected[each["judge"]])
    assert [each["judge"] for each in found["ranking"]] == sorted(
        judges, key=lambda name: -expected[name][1]
    )
    assert "Judges against expert" in cli(*asked).out


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=40)
)
def test_a_mark_that_nobody_gave_is_still_a_step(pairs):
    first, second = np.array(pairs).T
    found = weighted_kappa(first / 2, second / 2, np.arange(len(pairs)))
    if not np.ptp(pairs):
        assert found.value is None
        return
    assert found.value == pytest.approx(
        cohen_kappa_score(first, second, labels=range(7), weights="quadratic"), abs=1e-9
    )
    assert found.low <= found.value + 1e-9 <= found.high + 2e-9


def test_a_continuous_metric_has_neither_and_is_ranked_by_spearman():
    table = write(
        "t.csv",
        "h,a,b\n1,0.913,0.1123\n2,0.5171,0.2456\n3,0.7319,0.3789\n4,0.1,0.91011\n",
    )
    found = markscheme.agreement(table=table, human="h", judge=["a", "b"])
    assert (found.exact.value, found.weighted_kappa.value) == (None, None)
    assert [(each.rank, each.judge, each.by) for each in found.ranking] == [
        (1, "b", "spearman"),
        (2, "a", "spearman"),
    ]
