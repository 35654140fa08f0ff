"""What every method of marking must do, and whose mark counts."""

import pytest
from helpers import item

from markscheme.marking.methods import method_of, top_of, worth_of
from markscheme.marking.methods.forms import PersonInput
from markscheme.marking.precedence import mark_that_counts
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.marks import FailedMark, RightOrWrongMark

POINTS = [
    {"question": "Is it round?", "weight": 0.25},
    {"question": "Is it red?", "weight": 0.75},
]
RIGHT = PersonInput(correct=True)
SCHEMES = {
    "choice": ({"options": ["x", "y"], "answer": "A"}, RIGHT),
    "slots": ({"options": ["x", "y", "z"], "answer": ["A", "C"]}, RIGHT),
    "short": ({"answer": "12"}, RIGHT),
    "written": ({"conditions": "It is sound."}, RIGHT),
    "partial slots": (
        {"options": ["x", "y", "z"], "answer": ["A", "C"], "partial_credit": True},
        RIGHT,
    ),
    "penalty": ({"options": ["x", "y"], "answer": "A", "penalty": 1}, RIGHT),
    "levels": ({"levels": [{"marks": 2, "text": "Whole."}]}, PersonInput(marks=2)),
    "criteria": (
        {"criteria": [{"marks": 0.1, "text": "One."}, {"marks": 0.2, "text": "Two."}]},
        PersonInput(awarded=[True, True]),
    ),
    "own scales": (
        {"points": POINTS, "scales": [{"name": "Neatness", "top": 4}]},
        PersonInput(points=[1, 1], scales=[4]),
    ),
    "no scales": ({"points": POINTS, "scales": []}, PersonInput(points=[1, 1])),
    "drawing": ({"points": POINTS}, PersonInput(points=[1, 1], scales=[2, 2, 2])),
}
"""For each kind of scheme, an item's fields and the form that gives it full marks."""


@pytest.fixture(params=SCHEMES)
def marks(request):
    """A method, with its best mark and its zero."""
    fields, full_marks = SCHEMES[request.param]
    method = method_of(item(**fields))
    return method, method.from_person(full_marks), method.zero("blank")


def test_the_best_mark_and_the_zero_are_the_ends_of_every_metric(marks):
    method, best, zero = marks
    assert method.worth(best).fraction == 1
    assert method.worth(zero).fraction == 0
    assert method.worth(best).value(method.main_metric.name) == 1
    for name, value in method.worth(best).metrics.items():
        assert value == top_of(name)
        assert method.worth(zero).metrics[name] == 0


def test_a_majority_wins_and_a_tie_is_not_broken(marks):
    method, best, zero = marks
    assert method.worth(method.vote([best, zero, best])).fraction == 1
    assert method.worth(method.vote([zero, zero, best])).fraction == 0
    assert method.vote([best, zero]) is None


def test_a_failed_mark_has_no_worth(marks):
    method, _, _ = marks
    assert worth_of(method.item, FailedMark(error="It timed out.")) is None


KEY = RightOrWrongMark(correct=True, reason="key")
DOUBTFUL = RightOrWrongMark(correct=True, reason="key", doubt="reading")
JUDGE = RightOrWrongMark(correct=False, reason="judge")
PEOPLE = RightOrWrongMark(correct=True, reason="people")
FAILED = FailedMark(error="It timed out.")


@pytest.mark.parametrize(
    ("key", "judge", "people", "counts"),
    [
        (KEY, JUDGE, None, KEY),
        (KEY, JUDGE, PEOPLE, PEOPLE),
        (DOUBTFUL, None, None, DOUBTFUL),
        (DOUBTFUL, FAILED, None, DOUBTFUL),
        (DOUBTFUL, JUDGE, None, JUDGE),
        (DOUBTFUL, JUDGE, PEOPLE, PEOPLE),
        (None, JUDGE, PEOPLE, JUDGE),
        (None, FAILED, PEOPLE, PEOPLE),
        (None, None, PEOPLE, PEOPLE),
        (None, FAILED, None, FAILED),
        (None, None, None, None),
    ],
)
def test_whose_mark_counts(key, judge, people, counts):
    attempt = AttemptRecord(item(answer="12"), 0, key_mark=key)
    assert mark_that_counts(attempt, judge=judge, people=people) is counts
