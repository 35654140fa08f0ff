"""A build's calls, which are stored, resumed and capped as a run's are."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from markscheme.authoring.folder import WORKINGS
from markscheme.calls.caller import Account
from markscheme.errors import InputError
from markscheme.marking.judges.inquiries import describe_judge
from markscheme.marking.judges.loose_json import objects
from markscheme.marking.judges.verdicts import InvalidVerdict
from markscheme.marking.reading.reasoning import without_reasoning
from markscheme.models.base import Model, Role
from markscheme.models.providers import options_by_spec
from markscheme.runner import naming
from markscheme.runner.commands import caller_for
from markscheme.runner.options import CallOptions
from markscheme.runner.session import carry_out
from markscheme.runner.work import Work
from markscheme.schema.calls import Picture, Reply, Request
from markscheme.schema.exam import ExamInfo, Item
from markscheme.schema.marks import JUDGING, Answer, Mark, RunInfo
from markscheme.store.folder import AttemptRecord, Store

T = TypeVar("T")


@dataclass(frozen=True)
class ModelCalls:
    _work: Work
    _store: Store
    _model: Account
    _judge: Account

    def picture(self, data: bytes) -> str:
        return self._store.pictures.add(data)

    async def text(self, *parts: str | Picture) -> str:
        def read(reply: Reply) -> str:
            if not (text := without_reasoning(reply.text).text.strip()):
                raise InvalidVerdict("the reply is empty")
            return text

        return await self._work.ask(self._model, Request(parts=parts), read)

    async def fields(
        self,
        schema: dict[str, Any],
        read: Callable[[dict[str, Any]], T],
        *parts: str | Picture,
    ) -> T:
        """`read` raises ValueError for an object that will not do."""

        def last_object(reply: Reply) -> T:
            found = [each.value for each in objects(without_reasoning(reply.text).text)]
            try:
                return read(
                    next(
                        each
                        for each in reversed(found)
                        if isinstance(each, dict)
                        and each.keys() >= set(schema["required"])
                    )
                )
            except StopIteration:
                raise InvalidVerdict(
                    f"the reply is not a JSON object with {', '.join(schema['required'])}"
                ) from None
            except (ValueError, TypeError, KeyError) as error:
                raise InvalidVerdict(
                    f"the reply cannot be used ({str(error)[:200]})"
                ) from None

        return await self._work.ask(
            self._model, Request(parts=parts, json_schema=schema), last_object
        )

    async def mark(self, item: Item, image: str) -> Mark:
        assert self._judge.marker is not None
        attempt = AttemptRecord(item, 0, "", Answer(outcome="answered", image=image))
        return await self._work.mark(self._judge, self._judge.marker, attempt, [])


class BuildModels:
    """The model that drafts, and the judge that checks its drafts, which is the same model unless one is named."""

    def __init__(
        self,
        spec: str,
        options: Mapping[str, Any],
        call_options: CallOptions,
        folder: Path,
    ) -> None:
        role = Role("model")
        self.model: Model = call_options.make(
            spec, options_by_spec([spec], options, role)[spec], role
        )
        self._judge, self._mode = next(
            iter(call_options.make_judges()), (self.model, "verdict")
        )
        if "text" not in self.model.tasks or self._mode not in JUDGING:
            raise InputError(
                "build needs a --model that writes text, and a --judge that gives marks. Choose others."
            )
        self._calling, self._folder = call_options, folder / WORKINGS

    def do(
        self, errands: Mapping[str, Callable[[ModelCalls], Awaitable[None]]]
    ) -> None:
        info = RunInfo(exam=ExamInfo(name="build"), candidate=self.model.config)
        with Store(self._folder, create=True) as store, store.locked("build"):
            run = store.save_run("build", info)
            marker = naming.marker_for(
                store, run, describe_judge(self._judge.config, self._mode, info.exam)
            )
            accounts = Account(self.model, run), Account(self._judge, run, marker)

            def tasks(work: Work) -> list[Any]:
                calls = ModelCalls(work, store, *accounts)
                return [
                    work.errands(
                        self.model,
                        {
                            name: partial(errand, calls)
                            for name, errand in errands.items()
                        },
                    )
                ]

            with store.spare_space():
                carry_out(
                    tasks,
                    caller_for(store, accounts, self._calling),
                    self._calling.progress,
                )
