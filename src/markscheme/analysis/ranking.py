"""Judges in the order of their agreement with one marker."""

from collections.abc import Sequence

from markscheme.schema.trust import Dimension, Pairing, RankedJudge

SHARE_OF_MARKS = "share of marks"
"""The dimension of each answer's marks as a fraction, where items differ in worth."""


def judged_by(pair: Pairing) -> Dimension:
    """The dimension that best says how well the two agree.

    Raw marks agree merely because both give more to the items that are worth more.
    """
    shares = [each for each in pair.dimensions if each.name == SHARE_OF_MARKS]
    return shares[0] if shares else pair.dimensions[0]


def _ranked(pairs: Sequence[Pairing]) -> list[RankedJudge]:
    """By weighted kappa or, where some judge's marks are no categories, by Spearman."""
    firsts = [judged_by(pair) for pair in pairs]
    has_only_spearman = any(
        first.weighted_kappa.value is None and first.spearman.value is not None
        for first in firsts
    )
    by = "spearman" if has_only_spearman else "weighted_kappa"
    values: list[float | None] = [getattr(first, by).value for first in firsts]
    known = [value for value in values if value is not None]
    judges = []
    for pair, first, value in zip(pairs, firsts, values, strict=True):
        rank = None
        if value is not None:
            rank = 1 + sum(other > value + 1e-12 for other in known)
        judges.append(
            RankedJudge(
                rank=rank,
                by=by,
                judge=pair.judge,
                human=pair.human,
                exam=pair.exam,
                n=first.n,
                weighted_kappa=first.weighted_kappa,
                exact=first.exact,
                spearman=first.spearman,
                mae=first.mae,
            )
        )
    return sorted(judges, key=lambda judge: judge.rank or len(judges) + 1)


def ranking(pairs: Sequence[Pairing]) -> list[RankedJudge]:
    """The judges, best first, among those set against one marker on one thing."""
    groups: dict[tuple[str | None, str, str], list[Pairing]] = {}
    for pair in pairs:
        alike = pair.exam, pair.human, judged_by(pair).name
        groups.setdefault(alike, []).append(pair)
    judges = []
    for group in groups.values():
        if len(group) > 1:
            judges += _ranked(group)
    return judges
