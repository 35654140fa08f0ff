"""An audit is stored as a run whose answers are the probes, so it resumes and is capped like any other."""

from collections.abc import Sequence
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, count, log
from markscheme.runner import plan, probes
from markscheme.runner.commands import WorkResult, job_for, work_through
from markscheme.runner.estimate import Estimator
from markscheme.runner.options import CallOptions
from markscheme.schema.base import digest
from markscheme.schema.exam import Drawing, Exam, Item, Written
from markscheme.schema.marks import (
    AUDIT,
    JUDGING,
    JudgeInfo,
    Mark,
    ModelConfig,
    RunInfo,
)
from markscheme.store.folder import AttemptRecord, Store

_KNOWN = JudgeInfo(agent=ModelConfig(spec="known"), mode="known")


def _probes(
    exam: Exam, items: Sequence[Item], limit: int, labelled: Path | None
) -> list[probes.Probe]:
    judged = [
        item
        for item in items
        if isinstance(item.scheme, Written | Drawing) and item.has_key
    ]
    if not judged:
        raise InputError(
            f"None of these items of {exam.info.name} needs a judge, so there is nothing to audit."
        )
    whole = [
        item for item in judged if all(figure.image for figure in item.all_figures)
    ]
    plan.require_figures(whole or judged, False, True, exam.root)
    if len(whole) < len(judged):
        log.warning(
            f"Left out {count(len(judged) - len(whole), 'item')} whose images {exam.root} lacks."
        )
    made = probes.labelled_probes(labelled, exam, whole) if labelled else []
    for item in sorted(whole, key=lambda item: digest("audit", item.id))[:limit]:
        made += (
            probes.drawing_probes(exam, item)
            if item.format == "drawing"
            else probes.written_probes(item)
        )
    return list({probe.item.id: probe for probe in made}.values())


def audit_judges(
    exam: Exam,
    items: Sequence[Item],
    limit: int,
    repeats: int,
    labelled: Path | None,
    call_options: CallOptions,
    out: Path,
) -> WorkResult:
    if not 1 <= repeats <= limits.REPEATS or limit < 1:
        raise InputError(
            f"--repeats must be from 1 to {limits.REPEATS}, and --limit at least 1."
        )
    judges = call_options.make_judges()
    if not judges or any(mode not in JUDGING for _, mode in judges):
        raise InputError(
            "Name the judges to audit, such as --judge openai/NAME. A baseline gives no marks to audit."
        )
    made = _probes(exam, items, limit, labelled)
    if not any(probe.correct for probe in made):
        log.warning(
            "No answer here is known to be right, so judges get no error figure. Add examples, references or --labelled."
        )
    asked = [
        AttemptRecord(probe.item, repeat, probe.kind, probe.answer)
        for probe in made
        for repeat in range(repeats)
    ]
    name = f"{AUDIT}{exam.info.name} ({exam.info.edition})"
    info = RunInfo(exam=exam.info, candidate=ModelConfig(spec="audit"))
    if call_options.dry_run:
        plan.keep_figures(None, exam, [probe.item for probe in made])
        if not Store.exists(out):
            return WorkResult(
                needed=Estimator(None, None, info, name, call_options.batch).estimate(
                    asked, None, judges
                )
            )
        with Store(out) as store:
            before = next(
                (run for run in store.runs(audits=True) if run.name == name), None
            )
            return WorkResult(
                needed=Estimator(
                    store, before, info, name, call_options.batch
                ).estimate(asked, None, judges)
            )
    with Store(out, create=True) as store, store.locked(name):
        plan.keep_figures(store.pictures, exam, [probe.item for probe in made])
        for picture in filter(None, (probe.picture for probe in made)):
            store.pictures.add(picture)
        with store.transaction():
            run = store.save_run(name, info)
            store.set_attempts(run, asked)
            known, right = (
                store.save_marker(run, "known", _KNOWN),
                {probe.item.id: probe.correct for probe in made},
            )
            stored = store.marks(run, known)
            for attempt in (attempt for attempt in asked if attempt.key not in stored):
                store.add_mark(known, attempt, Mark(correct=right[attempt.item.id]))
            job = job_for(store, run, asked, None, judges)
        return work_through(store, [job], call_options)
