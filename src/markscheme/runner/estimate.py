"""A dry run: the calls still needed and what they may cost. Nothing is called or written."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from markscheme.calls.prices import Price
from markscheme.marking.judges.inquiries import can_mark, describe_judge, inquiry
from markscheme.marking.judges.verdicts import InvalidVerdict
from markscheme.marking.prompts import candidate_request
from markscheme.models.base import Model
from markscheme.models.hosted import Hosted
from markscheme.runner.answers import UnusableReply, with_text
from markscheme.runner.work import came_marked, read_verdict
from markscheme.schema.calls import Reply, Request
from markscheme.schema.exam import Drawing, Written
from markscheme.schema.marks import Answer, JudgeInfo, JudgeMode, Mark, RunInfo
from markscheme.schema.results import Needed
from markscheme.store.folder import AttemptKey, AttemptRecord, Run, Store

_STAND_IN = Answer(
    outcome="answered",
    reply="An answer of a usual length. " * 20,
    image="not yet drawn",
)


class Estimator:
    def __init__(
        self,
        store: Store | None,
        run: Run | None,
        info: RunInfo,
        name: str,
        batch: bool,
    ) -> None:
        self._store, self._run, self._info, self._name, self._batch = (
            store,
            run,
            info,
            name,
            batch,
        )

    def _stored(
        self, model: Model, request: Request, use: Callable[[Reply], object]
    ) -> bool:
        for retry in count():
            name = model.digest(request.model_copy(update={"retry": retry}))
            reply = (
                self._store.replies.find(name, self._run.id if self._run else None)
                if self._store
                else None
            )
            if reply is None:
                break
            try:
                use(reply)
            except (InvalidVerdict, UnusableReply):
                continue
            return True
        return False

    def _marks(self, judge: JudgeInfo) -> dict[AttemptKey, Mark]:
        if not (self._store and self._run):
            return {}
        same = [
            marker for marker in self._store.markers(self._run) if marker.info == judge
        ]
        return self._store.marks(self._run, same[0], texts=False) if same else {}

    def _needed(self, model: Model, requests: Sequence[Request]) -> Needed:
        price = Price(model, self._batch and isinstance(model, Hosted))
        costs = [price.between(request) for request in requests] if price.known else []
        low, high = (
            sum(cost[end] for cost in costs) if len(costs) == len(requests) else None
            for end in (0, 1)
        )
        return Needed(self._name, model.role.name, model.spec, len(requests), low, high)

    def _sat(
        self, model: Model, attempt: AttemptRecord, wanted: list[Request]
    ) -> AttemptRecord:
        """The attempt with its stored answer, or with a stand-in if a judge will have to see it."""
        found: list[AttemptRecord] = []

        def use(reply: Reply) -> None:
            if isinstance(attempt.item.scheme, Drawing):
                found.append(
                    replace(
                        attempt,
                        answer=_STAND_IN.model_copy(
                            update={"image": reply.image or _STAND_IN.image}
                        ),
                    )
                )
            else:
                found.append(with_text(attempt, reply))

        request = candidate_request(
            attempt.item, attempt.repeat, self._info.images, model.config.draws_by_code
        )
        if attempt.answer.outcome:
            return attempt
        if self._stored(model, request, use):
            return found[-1]
        wanted.append(request)
        return (
            replace(attempt, answer=_STAND_IN)
            if isinstance(attempt.item.scheme, Written | Drawing)
            else attempt
        )

    def estimate(
        self,
        attempts: Sequence[AttemptRecord],
        model: Model | None,
        judges: Sequence[tuple[Model, JudgeMode]],
    ) -> list[Needed]:
        needed = []
        if model:
            wanted: list[Request] = []
            attempts = [self._sat(model, attempt, wanted) for attempt in attempts]
            needed.append(self._needed(model, wanted))
        for judge, mode in judges:
            wanted = []
            marks = self._marks(describe_judge(judge.config, mode, self._info.exam))
            for attempt in (
                s
                for s in attempts
                if s.needs_judge
                and can_mark(mode, s.item)
                and not came_marked(s, marks)
            ):
                asked = inquiry(
                    attempt.item, attempt.repeat, attempt.answer, self._info.exam, mode
                )
                wanted += [
                    r
                    for r in asked.requests
                    if not self._stored(judge, r, partial(read_verdict, asked))
                ]
            needed.append(self._needed(judge, wanted))
        return needed
