"""The items that are easier or harder for a run than for students of its standing."""

import numpy as np

from markscheme.analysis.markings import Marking
from markscheme.analysis.measures import fractions_earned, item_indexes
from markscheme.schema.findings import GapVerdict, PeerGap
from markscheme.schema.students import StudentMarks
from markscheme.stats.cohort import marks_matrix
from markscheme.stats.differences import LEVEL, holm
from markscheme.stats.peers import gap_p_values, peers_right

_WIDE_GAP = 0.25
"""With many repeats a slight gap is no chance either, but it is not worth naming."""


def peer_gaps(marking: Marking) -> list[PeerGap]:
    """Each item that has students' marks and a sure mark of the run, the surest first.

    Standing is by the total on the paper's other items.
    """
    if not any(item.student_marks for item in marking.items):
        return []
    indexes = item_indexes(marking)
    pairs = zip(marking.worths, marking.doubts, strict=True)
    sure = [None if doubtful else worth for worth, doubtful in pairs]
    is_right = [worth is not None and worth.fraction == 1 for worth in sure]
    is_marked = [worth is not None for worth in sure]
    right = np.bincount(indexes, is_right).astype(np.float64)
    attempts = np.bincount(indexes, is_marked).astype(np.float64)
    peers = _peers(marking)
    places = [place for place in peers if attempts[place]]
    if not places:
        return []
    shares, sizes = np.array([peers[place] for place in places]).T
    p_values = gap_p_values(right[places], attempts[places], shares, sizes).tolist()
    gaps = []
    for place, p, p_adjusted in zip(places, p_values, holm(p_values), strict=True):
        model = float(right[place] / attempts[place])
        share = peers[place][0]
        verdict = _verdict(model - share, p_adjusted)
        item_id = marking.items[place].id
        gap = PeerGap(item_id, model, share, int(attempts[place]), p_adjusted, verdict)
        gaps.append((p, gap))
    return [gap for _, gap in sorted(gaps, key=lambda pair: pair[0])]


def _peers(marking: Marking) -> dict[int, tuple[float, int]]:
    """By an item's place, the share of peers who were right, and their number."""
    items = marking.items
    earned = fractions_earned(marking) * [item.marks for item in items]
    by_paper: dict[str | None, dict[int, StudentMarks]] = {}
    for place, item in enumerate(items):
        if item.comparable_marks and not np.isnan(earned[place]):
            by_paper.setdefault(item.paper, {})[place] = item.comparable_marks
    peers = {}
    for columns in by_paper.values():
        matrix = marks_matrix(columns.values())
        totals = matrix.sum(axis=0)
        total = earned[list(columns)].sum()
        for place, marks in zip(columns, matrix, strict=True):
            is_right = (marks == items[place].marks).astype(np.float64)
            peers[place] = peers_right(totals - marks, is_right, total - earned[place])
    return peers


def _verdict(lead: float, p: float) -> GapVerdict:
    if p >= LEVEL or abs(lead) < _WIDE_GAP:
        return "could be chance"
    return "much easier" if lead > 0 else "much harder"
