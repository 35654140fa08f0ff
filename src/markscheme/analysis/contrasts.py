"""One candidate's results under two conditions."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path

from markscheme.analysis.compared_run import ComparedRun, Differences
from markscheme.errors import count, some
from markscheme.schema.attempts import RunInfo
from markscheme.schema.findings import Change, Contrast, ContrastKind, Pair

_CONTRAST_OF_FIGURES: dict[tuple[str, str], ContrastKind] = {
    ("images", "nothing"): "images",
    ("descriptions", "nothing"): "descriptions",
    ("images", "descriptions"): "images-over-descriptions",
}


_NAMING_LABELS = ("candidate", "model")
"""The labels by which a user can say whose a file of answers is."""


def _named_in_file(info: RunInfo) -> str | None:
    """Who gave a run's supplied answers, if the file itself says so.

    A file's name says nothing, since every model's may be called preds.jsonl.
    """
    source, _, name = info.candidate.spec.partition("/")
    if source == "inspect" or name != Path(info.answers_path or "").name:
        return name
    return None


def _named_by_label(info: RunInfo) -> str | None:
    return next((info.labels[n] for n in _NAMING_LABELS if n in info.labels), None)


def _named_alike(first: RunInfo, second: RunInfo) -> bool:
    """Whether both runs are stated to be one candidate's, and nothing denies it."""
    stated = []
    for info in (first, second):
        stated.append((_named_in_file(info), _named_by_label(info)))
    # One label may stand on all of a file's candidates.
    if any(one and other and one != other for one, other in zip(*stated, strict=True)):
        return False
    return bool((set(stated[0]) & set(stated[1])) - {None})


def _same_candidate(first: RunInfo, second: RunInfo, kind: ContrastKind) -> bool:
    if not (first.answers_path and second.answers_path):
        return first.candidate == second.candidate
    if first.candidate.options != second.candidate.options:
        return False
    if _named_alike(first, second):
        return True
    # The very same answers can be marked by two editions.
    same_file = first.answers_path == second.answers_path
    return kind == "edition" and same_file and first.candidate == second.candidate


def _figures(info: RunInfo) -> str:
    """What the candidate had of the figures."""
    if info.exam.described:
        return "descriptions"
    return "images" if info.images else "nothing"


_Difference = tuple[ContrastKind, tuple[str, str]]
"""A kind of contrast, and its two conditions in words."""

_IN_WORDS = {
    "images": "with images",
    "descriptions": "with descriptions",
    "nothing": "with no figures",
}


def _differences(first: RunInfo, second: RunInfo) -> list[_Difference | None]:
    """Each condition in which two runs differ, or None where the second had more."""
    found: list[_Difference | None] = []

    def note(kind: ContrastKind | None, is_more: bool, ours: str, theirs: str) -> None:
        found.append((kind, (ours, theirs)) if kind and is_more else None)

    editions = (first.exam.edition, second.exam.edition)
    if editions[0] != editions[1]:
        is_corrected = editions == ("corrected", "as-released")
        note("edition", is_corrected, "corrected", "as released")
    figures = (_figures(first), _figures(second))
    if figures[0] != figures[1]:
        kind = _CONTRAST_OF_FIGURES.get(figures)
        without = "without" if kind == "images" else _IN_WORDS[figures[1]]
        note(kind, True, _IN_WORDS[figures[0]], without)

    if first.columns != second.columns:
        found.append(None)

    ours, theirs = first.prompting, second.prompting
    if ours.system != theirs.system:
        is_more = (ours.system or "") > (theirs.system or "")
        if theirs.system:
            note("system", is_more, "with its system message", "with the other's")
        else:
            note("system", is_more, "with a system message", "with none")
    if (ours.prompt, ours.template) != (theirs.prompt, theirs.template):
        names = [info.settings.get("prompt", "") for info in (first, second)]
        words = [f"with the {name or 'usual'} prompt" for name in names]
        note("prompt", names[0] > names[1], *words)
    if ours.shots != theirs.shots:
        words = [f"with {count(each.shots, 'shot')}" for each in (ours, theirs)]
        note("shots", ours.shots > theirs.shots, *words)
    if ours.shuffle_options != theirs.shuffle_options:
        note("shuffle", ours.shuffle_options, "shuffled", "in order")
    if ours.options_only != theirs.options_only:
        note("question", theirs.options_only, "with the question", "with options alone")
    return found


def _changes(
    first: ComparedRun, second: ComparedRun, metric: str, differences: Differences
) -> list[Change]:
    """The items whose value changed, the first run's greatest lead first."""
    changes = []
    for item in differences.items:
        change = Change(
            item.id, first.values[metric][item.id], second.values[metric][item.id]
        )
        if change.first != change.second:
            changes.append(change)
    return sorted(changes, key=lambda change: change.second - change.first)


def contrasts(
    runs: Sequence[ComparedRun], pairs: Sequence[Pair], metric: str
) -> Iterator[Contrast]:
    """Each candidate under two conditions, where its runs differ in only that.

    The verdict is that of the two runs' pair, so that a difference has only one.
    """
    pair_of = {}
    for pair in pairs:
        if pair.metric == metric:
            pair_of[frozenset((pair.first, pair.second))] = pair
    for first, second in permutations(runs, 2):
        infos = first.marking.run.info, second.marking.run.info
        differing = _differences(*infos)
        if len(differing) != 1 or differing[0] is None:
            continue
        # A label, such as a step, may tell apart two models of one name.
        if infos[0].labels_with(infos[1]) is None:
            continue
        kind, conditions = differing[0]
        judges = {first.entry.score.judge, second.entry.score.judge} - {None}
        if len(judges) > 1 or not _same_candidate(*infos, kind):
            continue
        differences = Differences.between(first, second, metric)
        if differences is None:
            continue
        pair = pair_of[frozenset((first.entry.label, second.entry.label))]
        yield Contrast(
            kind=kind,
            first=first.entry.label,
            second=second.entry.label,
            metric=metric,
            difference=differences.mean(),
            by_subject=differences.by("subject"),
            changed=_changes(first, second, metric, differences),
            conditions=conditions,
            p_adjusted=pair.p_adjusted,
            distinct=pair.distinct,
            in_doubt=pair.in_doubt,
        )


def unpaired(runs: Sequence[ComparedRun], found: Sequence[Contrast]) -> Iterator[str]:
    """A warning of supplied answers that might be half of an image ablation."""
    supplied = [run for run in runs if run.marking.run.info.answers_path]
    if len({_figures(run.marking.run.info) for run in supplied}) < 2:
        return
    paired = {contrast.second for contrast in found}
    alone = []
    for run in supplied:
        had_images = _figures(run.marking.run.info) == "images"
        if not had_images and run.entry.label not in paired:
            alone.append(run.entry.label)
    if alone:
        yield (
            f"No run is known to be the candidate of {some(alone, 3)} with images. "
            "To pair two files of answers, give both the same candidate column, or "
            "the same --label candidate=NAME."
        )
