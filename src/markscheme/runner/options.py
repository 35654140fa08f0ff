"""What a command was asked to do, checked, and the models that it names."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from markscheme import limits
from markscheme.calls.prices import Price, tier_of
from markscheme.errors import InputError, log
from markscheme.marking.judges.inquiries import describe_judge
from markscheme.models.base import Model, Role
from markscheme.models.providers import Maker, make_model, options_by_spec
from markscheme.runner import older_addresses
from markscheme.runner.answers_mapping import AnswerMapping
from markscheme.runner.naming import check_name
from markscheme.schema.attempts import JudgeInfo, JudgeMode
from markscheme.schema.calls import Task
from markscheme.schema.exam import ExamInfo
from markscheme.schema.prompting import USUAL, Prompting

_TASK_OF_MODE: dict[JudgeMode, Task] = {
    "verdict": "text",
    "probability": "yes_no",
    "vqa": "yes_no",
    "clip": "similarity",
}


@dataclass(frozen=True)
class Judge:
    """A model that marks, and how it is asked."""

    model: Model
    mode: JudgeMode

    def described_for(self, exam: ExamInfo) -> JudgeInfo:
        return describe_judge(self.model.config, self.mode, exam)


def _usual_mode(model: Model) -> JudgeMode:
    # Most models small enough to run in process cannot write a whole verdict.
    if model.in_process and "yes_no" in model.tasks:
        return "probability"
    return "verdict"


@dataclass(frozen=True, kw_only=True)
class CallOptions:
    """How calls are made, whatever they are for, and who judges."""

    folder: Path
    """Where the replies are stored."""
    judges: Sequence[str]
    judge_options: Mapping[str, Any]
    concurrency: int
    timeout: float | None
    max_cost: float | None
    batch: bool
    refer: bool = True
    """The key's doubtful marks go to the judges too."""
    dry_run: bool = False
    progress: bool
    maker: Maker = make_model

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= 1000:
            raise InputError("--concurrency must be from 1 to 1000.")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError("--timeout must be more than 0 seconds.")
        if self.max_cost is not None and not 0 <= self.max_cost < math.inf:
            raise InputError(
                "--max-cost must be an amount in US dollars, such as 5 or 0.5."
            )
        if self.judge_options and not self.judges:
            raise InputError("--judge-option needs a --judge.")

    @contextmanager
    def on_ray(
        self,
        address: str | None,
        replicas: int | None,
        gpus: float | None,
        models: Sequence[str] = (),
    ) -> Iterator["CallOptions"]:
        """The same options, with local models on the cluster if one is named."""
        if address is None:
            if replicas is not None or gpus is not None:
                raise InputError(
                    "--replicas and --gpus need --ray, such as --ray local."
                )
            yield self
            return
        from markscheme.models.cluster import joined

        with joined(address, replicas, gpus, [*models, *self.judges]) as cluster:
            yield replace(self, maker=cluster.make)

    def make(self, spec: str, options: Mapping[str, Any], role: Role) -> Model:
        """The model that `spec` names, if it can be called under these options."""
        model = self.maker(spec, options, role)
        if model.unready and not self.dry_run:
            raise InputError(model.unready)
        if model.unready:
            log.warning(model.unready)
        if self.max_cost is not None and not Price(model).known:
            ways = f"{role.flag} price_call=USD"
            if model.counts_tokens:
                by_token = "price_input=USD and price_output=USD (per million tokens)"
                ways = f"{role.flag} {by_token}, or {ways}"
            what = spec
            for name, value in tier_of(model).items():
                what += f" with {name}={value}"
            raise InputError(
                f"--max-cost needs the price of {what}, which is unknown. Give {ways}."
            )
        older_addresses.recognise(model, self.folder)
        return model

    def make_judges(self) -> list[Judge]:
        role = Role("judge")
        by_spec = options_by_spec(self.judges, self.judge_options, role)
        judges = []
        for spec, options in by_spec.items():
            given_mode = options.pop("mode", None)
            if given_mode not in (None, "verdict", "probability", "vqa"):
                raise InputError(
                    "--judge-option mode must be verdict, probability or vqa, "
                    f"not '{given_mode}'."
                )
            model = self.make(spec, options, role)
            mode = model.judge_mode or given_mode or _usual_mode(model)
            if _TASK_OF_MODE[mode] not in model.tasks:
                raise InputError(
                    f"{spec} cannot judge in {mode} mode. "
                    "Choose another judge or --judge-option mode."
                )
            judges.append(Judge(model, mode))
        return judges


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Who sits the exam, and how."""

    models: Sequence[str]
    model_options: Mapping[str, Any]
    answers: Sequence[Path] | AnswerMapping
    subset: str | None
    repeats: int | None
    images: bool
    name: str | None
    fresh: bool = False
    prompting: Prompting = USUAL
    labels: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if bool(self.models) == bool(self.answers):
            raise InputError(
                "Give either --model or --answers, "
                "such as --model openai/NAME or --answers replies.jsonl."
            )
        if self.model_options and not self.models:
            raise InputError("--model-option needs a --model.")
        if self.prompting != USUAL and not self.models:
            raise InputError(
                "Supplied answers are to no prompt of ours. Leave out --system, "
                "--prompt, --shots, --shuffle-options and --options-only, or use "
                "--label to say how they were made."
            )
        if self.repeats is not None and not 1 <= self.repeats <= limits.REPEATS:
            raise InputError(f"--repeats must be from 1 to {limits.REPEATS}.")
        if self.name is not None:
            self._check_name(self.name)

    def _check_name(self, name: str) -> None:
        if len(self.models) > 1:
            raise InputError("--name names one run, so it goes with one --model.")
        check_name(name)

    def make_candidates(self, call_options: CallOptions) -> list[Model]:
        # Shuffled repeats differ by their order, so a local model need not sample.
        alike = 1 if self.prompting.shuffle_options else self.repeats
        role = Role("model", alike or 1)
        by_spec = options_by_spec(self.models, self.model_options, role)
        return [call_options.make(spec, by_spec[spec], role) for spec in by_spec]
