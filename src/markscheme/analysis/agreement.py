"""Which markers of a results folder are set against which."""

from collections.abc import Iterable, Iterator, Sequence

from markscheme.analysis.corrected import unchecked_doubts
from markscheme.analysis.dimensions import agreement_of
from markscheme.analysis.markers import RunMarks, no_such_marker
from markscheme.analysis.pairing import DOUBTFUL_MARKS, pairing
from markscheme.analysis.ranking import SHARE_OF_MARKS, judged_by
from markscheme.errors import InputError
from markscheme.schema.attempts import PEOPLE
from markscheme.schema.base import digest
from markscheme.schema.trust import Agreement, Pairing
from markscheme.stats.corrected import FEWEST
from markscheme.store.folder import Store


def _usual_pairs(runs: Sequence[RunMarks], human: str | None) -> list[tuple[str, str]]:
    """The people against each model.

    With no people, the first judge stands in. With no model, the people are paired.
    """
    models: list[str] = []
    people: list[str] = []
    for run_marks in runs:
        models += [*run_marks.judges, *run_marks.baselines]
        people += run_marks.people
    tested = list(dict.fromkeys(models or people))
    if not tested:
        return []
    if not human:
        human = PEOPLE if people and models else tested[0]
    return [(human, name) for name in tested if name != human]


def _by_settings(
    runs: Sequence[RunMarks], names: Sequence[str]
) -> Iterable[list[RunMarks]]:
    """The runs, grouped by the settings of the named markers.

    In another run, a name can stand for a judge with other options.
    """
    groups: dict[str, list[RunMarks]] = {}
    for run_marks in runs:
        stored = run_marks.stored
        settings = digest([stored[name].info for name in names if name in stored])
        groups.setdefault(settings, []).append(run_marks)
    return groups.values()


def _pairings(
    store: Store, runs: Sequence[RunMarks], human: str | None, judges: Sequence[str]
) -> Iterator[Pairing]:
    by_exam: dict[str, list[RunMarks]] = {}
    for run_marks in runs:
        by_exam.setdefault(run_marks.run.info.exam.name, []).append(run_marks)
    for of_exam in by_exam.values():
        named_pairs = [(human or PEOPLE, judge) for judge in judges]
        for pair in named_pairs or _usual_pairs(of_exam, human):
            for alike in _by_settings(of_exam, pair):
                if found := pairing(store, alike, *pair):
                    yield found


def folder_agreement(
    store: Store, names: Sequence[str], human: str | None, judges: Sequence[str]
) -> Agreement:
    """The agreement of the named markers, or the usual ones, over the named runs."""
    runs = [RunMarks(store, run, texts=False) for run in store.runs(names)]
    for name in (human, *judges):
        if name and not any(run_marks.find(name) for run_marks in runs):
            raise no_such_marker(name, runs)
    pairs = list(_pairings(store, runs, human, judges))
    if not pairs:
        raise InputError(
            f"No run in {store.folder} has two markers to compare. "
            "Mark some answers by hand with 'markscheme serve', add a judge with "
            "'markscheme mark', or name two with --human and --judge."
        )
    warnings = []
    for pair in pairs:
        first = pair.dimensions[0]
        could_correct = pair.human == PEOPLE and first.mae.value is not None
        if judged_by(pair).name == SHARE_OF_MARKS:
            warnings.append(
                f"The items of {pair.exam} differ in worth, which by itself raises "
                f"agreement on marks. Go by '{SHARE_OF_MARKS}', as the ranking does."
            )
        if first.name == DOUBTFUL_MARKS:
            warnings.append(
                f"{pair.judge} is compared on {pair.exam} only where the key was in "
                "doubt. Those answers are no random sample of its work."
            )
        elif pair.corrected:
            corrected = {each.run for each in pair.corrected}
            warnings += unchecked_doubts(
                [each for each in runs if each.run.name in corrected]
            )
        elif could_correct:
            warnings.append(
                f"No corrected score for {pair.judge} on {pair.exam}: it needs a run "
                f"with {FEWEST} marks from people's own samples, each sample marked "
                "in order with none passed over."
            )
    # A pair with nothing to compare must not head the result.
    pairs.sort(key=lambda pair: pair.dimensions[0].n == 0)
    return agreement_of(pairs, list(dict.fromkeys(warnings)))
