"""The two things that make calls: a run, and marking stored answers."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markscheme import limits
from markscheme.calls.caller import Caller
from markscheme.errors import InputError
from markscheme.marking.judging import describe_judge
from markscheme.models.base import Model, Role
from markscheme.models.providers import make_model, options_by_spec
from markscheme.runner import naming, plan
from markscheme.runner.session import carry_out
from markscheme.runner.supplied import read_supplied
from markscheme.runner.work import Job
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import Agent, JudgeMode, RunInfo
from markscheme.store.folder import Marker, Run, Sitting, Store


@dataclass(frozen=True)
class Calling:
    """How calls are made, whatever they are for."""

    judges: Sequence[str]
    judge_options: Mapping[str, Any]
    concurrency: int
    timeout: float | None
    progress: bool

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= 1000:
            raise InputError("--concurrency must be from 1 to 1000.")
        if self.timeout is not None and not self.timeout > 0:
            raise InputError("--timeout must be more than 0 seconds.")
        if self.judge_options and not self.judges:
            raise InputError("--judge-option needs a --judge.")


@dataclass(frozen=True)
class Entry:
    """Who sits, and how."""

    models: Sequence[str]
    model_options: Mapping[str, Any]
    answers: Path | None
    subset: str | None
    repeats: int | None
    images: bool
    name: str | None

    def __post_init__(self) -> None:
        if bool(self.models) == bool(self.answers):
            raise InputError(
                "Give either --model or --answers, such as --model openai/NAME or --answers replies.jsonl."
            )
        if self.model_options and not self.models:
            raise InputError("--model-option needs a --model.")
        if self.repeats is not None and not 1 <= self.repeats <= limits.REPEATS:
            raise InputError(f"--repeats must be from 1 to {limits.REPEATS}.")
        if self.name is not None and (len(self.models) > 1 or not self.name.strip() or not self.name.isprintable()):
            raise InputError("--name must be printable text, and names one run, so it goes with one --model.")


Judges = Sequence[tuple[Model, JudgeMode]]


def _judges(calling: Calling) -> Judges:
    judges: list[tuple[Model, JudgeMode]] = []
    for spec, options in options_by_spec(calling.judges, calling.judge_options, Role("judge")).items():
        given = options.pop("mode", None)
        if given not in (None, "verdict", "probability"):
            raise InputError(f"--judge-option mode must be verdict or probability, not '{given}'.")
        model = make_model(spec, options, Role("judge"))
        # Most models small enough to run in process cannot write a whole verdict.
        mode: JudgeMode = given or ("probability" if model.in_process and "yes_no" in model.tasks else "verdict")
        if ("yes_no" if mode == "probability" else "text") not in model.tasks:
            raise InputError(f"{spec} cannot judge in {mode} mode. Choose another judge or --judge-option mode.")
        judges.append((model, mode))
    return judges


def _markers(store: Store, run: Run, judges: Judges) -> list[tuple[Model, Marker]]:
    return [
        (model, naming.marker_for(store, run, describe_judge(model.agent, mode, run.info.exam)))
        for model, mode in judges
    ]


def _run_info(exam: Exam, entry: Entry, model: Model | None) -> RunInfo:
    answers = entry.answers and entry.answers.resolve()
    return RunInfo(
        exam=exam.info,
        candidate=model.agent if model else Agent(spec=f"answers/{answers and answers.name}"),
        images=entry.images,
        subset=entry.subset,
        exam_path=exam.source and str(exam.source),
        answers_path=answers and str(answers),
    )


def sit_and_mark(
    exam: Exam, items: Sequence[Item], entry: Entry, calling: Calling, out: Path
) -> tuple[list[Job], str | None]:
    """The jobs that were carried out, and why they stopped early, if they did."""
    role = Role("model", entry.repeats or 1)
    models = [make_model(*given, role) for given in options_by_spec(entry.models, entry.model_options, role).items()]
    judges = _judges(calling)
    supplied = read_supplied(entry.answers, exam) if entry.answers else {}
    sat = [item for item in items if models or item.id in supplied]
    plan.require_figures(sat, bool(models) and entry.images, bool(judges), exam.root)
    wanted: list[tuple[Model | None, list[Sitting]]] = [
        (model, plan.for_model(model, items, entry.repeats or 1, entry.images)) for model in models
    ]

    with Store(out, create=True) as store, ExitStack() as stack:
        plan.keep_figures(store.pictures, exam, sat)
        jobs = []
        for model, sittings in wanted or [(None, plan.for_supplied(supplied, items, entry.repeats, store.pictures))]:
            info = _run_info(exam, entry, model)
            with store.together():
                runs = store.runs()
                name = naming.run_name(runs, info, entry.name)
                stack.enter_context(store.locked(name))
                others = naming.keeps_others(next((run for run in runs if run.name == name), None), info)
                run = store.save_run(name, info)
                held = plan.merged(exam, sittings, store.sittings(run), others, supplied=model is None)
                store.set_sittings(run, held)
                asked = {sitting.key for sitting in sittings}
                jobs.append(Job(run, [s for s in held if s.key in asked], model, _markers(store, run, judges)))
        return jobs, _carry_out(store, jobs, calling)


def mark_stored(folder: Path, names: Sequence[str], calling: Calling) -> tuple[list[Job], str | None]:
    judges = _judges(calling)
    if not judges:
        raise InputError("Name the judge, such as --judge openai/NAME. There is no default one.")
    with Store(folder, write=True) as store, ExitStack() as stack:
        held = []
        for run in store.runs(names):
            stack.enter_context(store.locked(run.name))
            if sittings := plan.markable(store, run):
                held.append((run, sittings))
        if not held:
            raise InputError(f"No answer in {folder} needs a judge. 'markscheme score' shows what it holds.")
        jobs = [Job(run, sittings, None, _markers(store, run, judges)) for run, sittings in held]
        return jobs, _carry_out(store, jobs, calling)


def _carry_out(store: Store, jobs: Sequence[Job], calling: Calling) -> str | None:
    caller = Caller(store, calling.concurrency, calling.timeout)
    try:
        carry_out(jobs, caller, calling.progress)
    except InputError:
        for job in jobs:
            store.drop_if_empty(job.run)
        raise
    return caller.stopped
