"""Auditing judges.

An audit is stored as a run whose answers are the probes, so it resumes and keeps to a
cap as any other run does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, count, log
from markscheme.marking.methods import method_of
from markscheme.runner import naming
from markscheme.runner.answers import take_drawing
from markscheme.runner.estimate import Estimator, existing_store
from markscheme.runner.figures import keep_figures, require_figures
from markscheme.runner.jobs import WorkResult, job_for, work_through
from markscheme.runner.judging import require_sight
from markscheme.runner.options import CallOptions
from markscheme.runner.picture_probes import drawing_probes
from markscheme.runner.probes import Probe, labelled_probes, written_probes
from markscheme.schema.attempts import (
    JUDGING,
    AttemptRecord,
    JudgeInfo,
    ModelConfig,
    RunInfo,
)
from markscheme.schema.base import digest
from markscheme.schema.exam import Exam, Item
from markscheme.schema.results import Needed
from markscheme.store.folder import Store

_KNOWN = JudgeInfo(agent=ModelConfig(spec="known"), mode="known")


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    """Which answers an audit gives its judges."""

    limit: int
    """How many items to make probes for."""
    repeats: int
    labelled: Path | None
    """A file of further answers, with their right marks."""

    def __post_init__(self) -> None:
        if not 1 <= self.repeats <= limits.REPEATS or self.limit < 1:
            raise InputError(
                f"--repeats must be from 1 to {limits.REPEATS}, and --limit at least 1."
            )


def _auditable(exam: Exam, items: Sequence[Item], options: AuditOptions) -> list[Item]:
    """The items whose answers can go to a judge, and whose images are there."""
    judged = []
    for item in items:
        # Only labelled replies can test a judge on what the key marks.
        if item.has_key and (method_of(item).always_judged or options.labelled):
            judged.append(item)
    if not judged:
        raise InputError(
            f"None of these items of {exam.info.name} needs a judge, so there is "
            "nothing to audit. To test it on doubtful marks, give replies with "
            "--labelled."
        )
    whole = []
    for item in judged:
        if all(figure.image for figure in item.all_figures):
            whole.append(item)
    if not whole:
        require_figures(exam, judged, shown=False, judged=True)
    if left_out := len(judged) - len(whole):
        log.warning(
            f"Left out {count(left_out, 'item')} whose images {exam.root} lacks."
        )
    return whole


def _probes(exam: Exam, items: Sequence[Item], options: AuditOptions) -> list[Probe]:
    items = _auditable(exam, items, options)
    probes = []
    if options.labelled:
        probes += labelled_probes(options.labelled, exam, items)
    judged = [item for item in items if method_of(item).always_judged]
    shuffled = sorted(judged, key=lambda item: digest("audit", item.id))
    for item in shuffled[: options.limit]:
        if item.wants_picture:
            probes += drawing_probes(exam, item)
        else:
            probes += written_probes(item)
    if not probes:
        raise InputError(
            f"No reply in {options.labelled} to these items would go to a judge, so "
            "there is nothing to audit. Add replies that the key is doubtful of."
        )
    if not any(probe.correct for probe in probes):
        log.warning(
            "No answer here is known to be right, so judges get no error figure. "
            "Add examples, references or --labelled."
        )
    without_twins = {probe.item.id: probe for probe in probes}
    return list(without_twins.values())


class AuditPlan:
    """The probes and judges of one audit, for a real run or a dry one."""

    def __init__(
        self,
        exam: Exam,
        items: Sequence[Item],
        options: AuditOptions,
        call_options: CallOptions,
    ) -> None:
        self._exam = exam
        self._call_options = call_options
        self._judges = call_options.make_judges()
        if not self._judges or any(each.mode not in JUDGING for each in self._judges):
            raise InputError(
                "Name the judges to audit, such as --judge openai/NAME. "
                "A baseline gives no marks to audit."
            )
        self._probes = _probes(exam, items, options)
        self._items = [probe.item for probe in self._probes]
        for judge in self._judges:
            require_sight(judge.model, self._items, images=True)
        self._name = naming.audit_name(exam.info)
        self._info = RunInfo(exam=exam.info, candidate=ModelConfig(spec="audit"))
        self._attempts = []
        for probe in self._probes:
            for repeat in range(options.repeats):
                attempt = AttemptRecord(
                    probe.item,
                    repeat,
                    answer=probe.answer,
                    key_mark=probe.key_mark,
                    probe=probe.kind,
                )
                self._attempts.append(attempt)

    def estimate(self, out: Path) -> list[Needed]:
        """The calls that `carry_out` would still make. Nothing is called or written."""
        keep_figures(None, self._exam, self._items)
        with existing_store(out) as store:
            estimator = Estimator(store, self._name, self._info, self._call_options)
            return estimator.estimate(self._attempts, None, self._judges)

    def carry_out(self, out: Path) -> WorkResult:
        """Stores the probes with their right marks, and has the judges mark them."""
        right_marks = {probe.item.id: probe.right_mark for probe in self._probes}
        with Store(out, create=True) as store, store.locked(self._name):
            keep_figures(store.pictures, self._exam, self._items)
            for probe in self._probes:
                if probe.picture:
                    take_drawing(probe.picture, store.pictures)
            with store.transaction():
                run = store.save_run(self._name, self._info, is_audit=True)
                store.set_attempts(run, self._attempts)
                known = [(each, right_marks[each.item.id]) for each in self._attempts]
                store.add_new_marks(run, store.save_marker(run, "known", _KNOWN), known)
                job = job_for(store, run, self._attempts, None, self._judges)
            return work_through(store, [job], self._call_options)
