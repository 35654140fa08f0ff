"""What a command was asked to do, checked, and the models that it names."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markscheme import limits
from markscheme.calls.prices import Price
from markscheme.errors import InputError, log
from markscheme.models.base import Model, Role
from markscheme.models.providers import make_model, options_by_spec
from markscheme.schema.marks import AUDIT, JudgeMode

Judges = Sequence[tuple[Model, JudgeMode]]


@dataclass(frozen=True)
class CallOptions:
    """How calls are made, whatever they are for."""

    judges: Sequence[str]
    judge_options: Mapping[str, Any]
    concurrency: int
    timeout: float | None
    max_cost: float | None
    batch: bool
    dry_run: bool
    progress: bool
    maker: Callable[[str, Mapping[str, Any], Role], Model] = make_model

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
        """The same, with local models on the cluster, if one is named."""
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
        model = self.maker(spec, options, role)
        if model.unready and not self.dry_run:
            raise InputError(model.unready)
        if model.unready:
            log.warning(model.unready)
        if self.max_cost is not None and not Price(model).known:
            by_token = (
                f"{role.flag} price_input=USD and price_output=USD (per million tokens), or "
                * model.counts_tokens
            )
            raise InputError(
                f"--max-cost needs the price of {spec}, which is unknown. Give {by_token}{role.flag} price_call=USD."
            )
        return model

    def make_judges(self) -> Judges:
        judges: list[tuple[Model, JudgeMode]] = []
        for spec, options in options_by_spec(
            self.judges, self.judge_options, Role("judge")
        ).items():
            given = options.pop("mode", None)
            if given not in (None, "verdict", "probability", "vqa"):
                raise InputError(
                    f"--judge-option mode must be verdict, probability or vqa, not '{given}'."
                )
            model = self.make(spec, options, Role("judge"))
            # Most models small enough to run in process cannot write a whole verdict.
            usual: JudgeMode = (
                "probability"
                if model.in_process and "yes_no" in model.tasks
                else "verdict"
            )
            mode = model.judge_mode or given or usual
            if {"verdict": "text", "clip": "similarity"}.get(
                mode, "yes_no"
            ) not in model.tasks:
                raise InputError(
                    f"{spec} cannot judge in {mode} mode. Choose another judge or --judge-option mode."
                )
            judges.append((model, mode))
        return judges


@dataclass(frozen=True)
class RunOptions:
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
        if self.name is not None and (
            len(self.models) > 1 or not self.name.strip() or not self.name.isprintable()
        ):
            raise InputError(
                "--name must be printable text, and names one run, so it goes with one --model."
            )
        if (self.name or "").startswith(AUDIT):
            raise InputError(
                f"Names that start with '{AUDIT.strip()}' are kept for audits. Choose another --name."
            )

    def make_candidates(self, call_options: CallOptions) -> list[Model]:
        role = Role("model", self.repeats or 1)
        return [
            call_options.make(*given, role)
            for given in options_by_spec(self.models, self.model_options, role).items()
        ]
