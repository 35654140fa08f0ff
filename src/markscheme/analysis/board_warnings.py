"""What a reader must know before setting one run's score beside another's."""

from collections.abc import Callable, Iterator, Sequence

from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.key_warnings import rules_used
from markscheme.errors import count, some
from markscheme.marking.versions import content_of, differ_in, instruction_of
from markscheme.schema.exam import Item
from markscheme.schema.findings import Pair


def _judge_of(run: ComparedRun) -> str | None:
    score = run.entry.score
    if score.judge is None:
        # A run that needs no judge can be compared with a run under any.
        return "none" if score.counts["pending"] or score.doubtful else None
    options = [f"{name}={value}" for name, value in score.judge_options.items()]
    return " ".join([score.judge.partition("#")[0], *options])


def _prompt_of(run: ComparedRun) -> str | None:
    judge = run.marking.judge
    if judge is None or not judge.info.prompt_digest:
        return None
    info = judge.info
    return f"{info.prompt} {info.prompt_digest[:6]} in {info.mode} mode"


def _edition_of(run: ComparedRun) -> str:
    score = run.entry.score
    return f"{score.edition}, a copy that differs" if score.differs else score.edition


def _rules_of(run: ComparedRun) -> str | None:
    versions = sorted(rules_used(run.marking))
    return " and ".join(f"version {version}" for version in versions) or None


def _differences_in(
    what: str,
    describe: Callable[[ComparedRun], str | None],
    runs: Sequence[ComparedRun],
) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for run in runs:
        if (value := describe(run)) is not None:
            labels.setdefault(value, []).append(run.entry.label)
    if len(labels) > 1:
        groups = [f"{value} ({some(names, 3)})" for value, names in labels.items()]
        yield f"These runs differ in {what}: {'; '.join(groups)}."


def _changed_items(runs: Sequence[ComparedRun]) -> Iterator[str]:
    """Warnings of the items that differ between runs of the same edition."""
    versions: dict[tuple[str, bool, str], list[Item]] = {}
    for run in runs:
        score = run.entry.score
        for item in run.items.values():
            key = score.edition, score.described, item.id
            versions.setdefault(key, []).append(item)
    for what, aspect in (
        ("prompt or key", content_of),
        ("instruction", instruction_of),
        ("marks", lambda item: str(float(item.marks))),
    ):
        ids = []
        for (*_, item_id), found in versions.items():
            if differ_in(aspect, found):
                ids.append(item_id)
        if ids:
            yield (
                f"These runs differ in the {what} of "
                f"{count(len(ids), 'item')}: {some(ids)}."
            )


def pairs_in_doubt(pairs: Sequence[Pair]) -> Iterator[str]:
    in_doubt = [f"{pair.first} and {pair.second}" for pair in pairs if pair.in_doubt]
    if in_doubt:
        yield (
            "Doubtful marks could change the order or the verdict of "
            f"{count(len(in_doubt), 'pair')} of runs: {some(in_doubt, 3)}. "
            "Settle them before you rank these runs."
        )


def unlike_runs(runs: Sequence[ComparedRun], metric: str) -> Iterator[str]:
    """Whatever makes the runs' scores unlike in more than their candidates."""
    yield from _differences_in("judge", _judge_of, runs)
    yield from _differences_in("the judge's prompt", _prompt_of, runs)
    yield from _differences_in("edition", _edition_of, runs)
    yield from _differences_in("the key's rules", _rules_of, runs)
    marked = {run.entry.label: frozenset(run.values.get(metric, ())) for run in runs}
    if len(set(marked.values())) > 1:
        fewest_first = sorted(marked, key=lambda label: len(marked[label]))
        sizes = some([f"{label} {len(marked[label])}" for label in fewest_first])
        yield (
            f"These runs differ in coverage, with marks for different items ({sizes}). "
            "Go by the paired differences."
        )
    yield from _changed_items(runs)
