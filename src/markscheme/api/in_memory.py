"""An exam in memory: its prompts, and marks with no results folder."""

import asyncio
import os
import threading
import uuid
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from markscheme import images
from markscheme.analysis.markings import is_doubtful, outcome_under, read_under
from markscheme.api.exam_items import ExamItem, Marked
from markscheme.errors import InputError, count, log, some
from markscheme.exams.selection import OF_THE_PROMPT
from markscheme.marking.methods import method_of, worth_of
from markscheme.marking.precedence import mark_that_counts
from markscheme.models.callables import Callables
from markscheme.runner.answers import take_drawing, with_text
from markscheme.runner.answers_mapping import picture_bytes
from markscheme.runner.conditions import conditions
from markscheme.runner.experiment import Experiment, call_options_of, chosen_items
from markscheme.runner.figures import require_figures
from markscheme.runner.judging import (
    is_for_judge,
    require_sight,
    require_sight_of_answers,
    wants_judge,
)
from markscheme.runner.options import CallOptions, Judge
from markscheme.runner.standing_judge import StandingJudge
from markscheme.runner.supplied import ItemFinder
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.calls import Reply, UnusableReply
from markscheme.schema.marks import FailedMark, Mark
from markscheme.schema.results import Spend

_Judges = dict[tuple[uuid.UUID, int], tuple[Judge, StandingJudge]]
"""The judges that have been started, by their exam and their process."""

_judges_of_copies: _Judges = {}
_starting = threading.Lock()
"""Held while a judge is started, so that two threads do not start one each."""


def _new_lock_after_fork() -> None:
    global _starting
    _starting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_lock_after_fork)

_Begun = tuple[AttemptRecord, Future[Mark] | None]
"""An attempt with the key's mark, and the judge's mark to come if it was sent."""


class LoadedExam:
    """An exam's items, and the marking of answers to them. `load_exam` makes one.

    Threads can share it, and it can be sent to a worker process.
    """

    name: str
    items: list[ExamItem]

    def __init__(self, asked: Experiment) -> None:
        if len(asked.judge) > 1:
            raise InputError("An exam in memory has one judge. Load it once for each.")
        exam, _, items = chosen_items(asked)
        prompting, items = conditions(exam, items, asked)
        self.name = exam.info.name
        self._asked = asked
        self._exam = exam
        self._finder = ItemFinder(items, exam.rejected)
        self._identity = uuid.uuid4()
        self._judges: _Judges = {}
        self._spent_before_closing = Spend(0, 0, 0, 0)
        shown = asked.images and not asked.descriptions
        faulty = {
            problem.id for problem in exam.problems if problem.kind in OF_THE_PROMPT
        }
        self.items = [
            ExamItem(item, exam, prompting, shown)
            for item in items
            if item.id not in faulty
        ]
        if left_out := exam.info.left_out:
            log.warning(
                f"Defects leave out {some(left_out)}. 'markscheme check' shows why."
            )
        if asked.judge:
            judge, _ = self._new_judge()
            require_sight(judge.model, [i for i in items if i.wants_picture], shown)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_judges": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A worker is sent a copy with each task, and all must share one cap.
        self.__dict__ = state | {"_judges": _judges_of_copies}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{self.name}, {count(len(self.items), 'item')}>"

    def mark(self, id: str, answer: object) -> Marked:
        """Marks one answer: text, a PIL image, an image's bytes or its `Path`."""
        attempt, coming = self._begin(id, answer)
        return _marked(attempt, coming.result() if coming else None)

    def mark_many(self, ids: Iterable[str], answers: Iterable[object]) -> list[Marked]:
        """Marks each answer to the item beside it, making calls in parallel."""
        marked = []
        for attempt, coming in self._begin_all(ids, answers):
            marked.append(_marked(attempt, coming.result() if coming else None))
        return marked

    async def amark(self, id: str, answer: object) -> Marked:
        """The same as `mark`, without holding up the event loop."""
        (marked,) = await self.amark_many([id], [answer])
        return marked

    async def amark_many(
        self, ids: Iterable[str], answers: Iterable[object]
    ) -> list[Marked]:
        """The same as `mark_many`, without holding up the event loop."""
        marked = []
        for attempt, coming in await asyncio.to_thread(self._begin_all, ids, answers):
            verdict = await asyncio.wrap_future(coming) if coming else None
            marked.append(_marked(attempt, verdict))
        return marked

    def rewards(
        self, ids: Iterable[str], answers: Iterable[object], *, doubtful: bool = False
    ) -> list[float | None]:
        """A reward for each answer, which is None where its judgement failed.

        A doubtful credit earns nothing, unless `doubtful` is true.
        """
        marked = self.mark_many(ids, answers)
        if pending := [each.id for each in marked if each.status == "pending"]:
            raise InputError(
                f"The answer to {pending[0]} needs a judge. Give load_exam one, "
                "or choose other items with `only`."
            )
        if errors := [each.error for each in marked if each.error]:
            log.warning(f"{count(len(errors), 'answer')} got no reward. {errors[0]}")
        return [each.value if doubtful else each.reward for each in marked]

    @property
    def spent(self) -> Spend:
        """The judge's calls in this process so far, and their cost."""
        judging = self._own_judging()
        return judging[1].spent() if judging else self._spent_before_closing

    def close(self) -> None:
        """Lets go of the judge and of its replies, as the end of the program does."""
        if judging := self._own_judging():
            self._spent_before_closing = self.spent
            del self._judges[self._identity, os.getpid()]
            judging[1].close()

    def _new_judge(self) -> tuple[Judge, CallOptions]:
        options = call_options_of(self._asked, Callables(), False, progress=False)
        # No results folder is to be read.
        options = replace(options, folder=Path(os.devnull))
        (judge,) = options.make_judges()
        return judge, options

    def _own_judging(self) -> tuple[Judge, StandingJudge] | None:
        """The judge, if this process has started it."""
        return self._judges.get((self._identity, os.getpid()))

    def _started_judge(self) -> tuple[Judge, StandingJudge]:
        with _starting:
            judging = self._own_judging()
            if judging is None:
                judge, options = self._new_judge()
                standing = StandingJudge(self._exam, judge, options, self._asked.images)
                judging = self._judges[self._identity, os.getpid()] = judge, standing
            return judging

    def _begin_all(self, ids: Iterable[str], answers: Iterable[object]) -> list[_Begun]:
        ids, answers = list(ids), list(answers)
        if len(ids) != len(answers):
            raise InputError(f"There are {len(ids)} ids for {len(answers)} answers.")
        # Every id and answer is checked before any call is paid for.
        answered = [self._answered(*pair) for pair in zip(ids, answers, strict=True)]
        return [self._sent(*each) for each in answered]

    def _begin(self, item_id: str, answer: object) -> _Begun:
        return self._sent(*self._answered(item_id, answer))

    def _answered(
        self, item_id: str, answer: object
    ) -> tuple[AttemptRecord, bytes | None]:
        """The attempt with the key's mark if it gives one, and the answer's picture."""
        item = self._finder.require(str(item_id), "mark", self.name)
        attempt = AttemptRecord(item, 0)
        try:
            picture = picture_bytes(answer, item)
            if picture is None:
                return with_text(attempt, Reply(text=str(answer))), None
            return replace(attempt, answer=take_drawing(picture, None)), picture
        except images.BadImage as error:
            return attempt.failed(f"The picture {error}."), None
        except UnusableReply as error:
            return attempt.failed(error), None

    def _sent(self, attempt: AttemptRecord, picture: bytes | None) -> _Begun:
        refer = self._asked.refer
        if not (self._asked.judge and wants_judge(attempt, refer)):
            return attempt, None
        judge, standing = self._started_judge()
        if not is_for_judge(attempt, judge.mode, refer):
            return attempt, None
        item = attempt.item
        require_figures(self._exam, [item], shown=False, judged=True)
        require_sight(judge.model, [item], self._asked.images)
        require_sight_of_answers(judge.model, [item.id] if picture else [])
        return attempt, standing.mark(attempt, picture)


def _marked(attempt: AttemptRecord, verdict: Mark | None) -> Marked:
    item = attempt.item
    # A run keeps the key's doubtful mark where its referral fails. A reward cannot.
    failed = isinstance(verdict, FailedMark)
    mark = verdict if failed else mark_that_counts(attempt, judge=verdict)
    worth = worth_of(item, mark)
    value = reward = None
    if worth and mark and item.withdrawn != "annulled":
        value = reward = max(worth.fraction, 0.0)
        if is_doubtful(mark):
            least, _ = method_of(item).reach(mark)
            reward = max(min(least, value), 0.0)
    return Marked(
        id=item.id,
        value=value,
        doubtful=is_doubtful(mark) or (failed and attempt.is_doubtful),
        reward=reward,
        status=attempt.status(mark),
        outcome=outcome_under(attempt, mark),
        answer=read_under(attempt, mark),
        marks=worth.earned if worth else None,
        out_of=item.marks,
        metrics=dict(worth.metrics) if worth else {},
        reason=mark.reason if mark else "",
        error=attempt.error(mark),
    )
