"""What a `run` command asks for, checked before anything is paid for or written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.marking.methods import method_of
from markscheme.marking.prompts import candidate_request
from markscheme.marking.wording import wording_for
from markscheme.models.base import Model
from markscheme.runner.answers import with_file, with_text
from markscheme.runner.figures import keep_figures, require_figures
from markscheme.runner.judging import require_sight
from markscheme.runner.options import CallOptions, Judge, RunOptions
from markscheme.runner.supplied import Supplied, read_supplied
from markscheme.schema.attempts import NO_ANSWER, AttemptRecord, ModelConfig, RunInfo
from markscheme.schema.base import digest
from markscheme.schema.calls import Reply, UnusableReply
from markscheme.schema.exam import Exam, Item
from markscheme.store.pictures import Pictures
from markscheme.threads import in_threads


@dataclass(frozen=True)
class Candidate:
    """A model or a set of supplied answers, and the attempts that it is to make."""

    model: Model | None
    """None where the answers are supplied."""
    info: RunInfo
    attempts: list[AttemptRecord]


class Plan:
    """The candidates, judges and items of one command, for a real run or a dry one."""

    def __init__(
        self,
        exam: Exam,
        items: Sequence[Item],
        options: RunOptions,
        call_options: CallOptions,
    ) -> None:
        self.exam = exam
        self.options = options
        self.call_options = call_options
        models = options.make_candidates(call_options)
        self.judges: Sequence[Judge] = call_options.make_judges()
        self._items = items
        self._supplied: Supplied = {}
        self._answered = items
        if options.answers:
            self._supplied = read_supplied(options.answers, exam)
            self._answered = [item for item in items if item.id in self._supplied]

        if drafts := [item for item in items if item.draft]:
            log.info(
                f"Using {count(len(drafts), 'draft')} among "
                f"{count(len(items), 'item')}. 'markscheme serve' reviews them."
            )
        shown = bool(models) and options.images
        require_figures(exam, self._answered, shown=shown, judged=bool(self.judges))
        self._models = [self._model_candidate(model) for model in models]
        for judge in self.judges:
            require_sight(judge.model, self._items_for(judge), options.images)

    def _items_for(self, judge: Judge) -> list[Item]:
        """The items whose answers may go to this judge."""
        items = []
        for item in self._answered:
            method = method_of(item)
            may_go = method.always_judged or self.call_options.refer
            if may_go and method.can_judge(judge.mode):
                items.append(item)
        return items

    def candidates(self, pictures: Pictures | None) -> list[Candidate]:
        """Checks the figures and the supplied answers, and returns who sits.

        The figures and drawings are kept in `pictures`, if that is given.
        """
        keep_figures(pictures, self.exam, self._answered)
        if self.options.answers is None:
            return self._models
        path = self.options.answers.resolve()
        info = self._info(ModelConfig(spec=f"answers/{path.name}"), str(path))
        attempts = supplied_attempts(
            self._supplied, self._items, self.options.repeats, pictures
        )
        return [Candidate(None, info, attempts)]

    def _info(self, candidate: ModelConfig, answers_path: str | None = None) -> RunInfo:
        return RunInfo(
            exam=self.exam.info,
            candidate=candidate,
            images=self.options.images,
            subset=self.options.subset,
            exam_path=str(self.exam.source) if self.exam.source else None,
            answers_path=answers_path,
        )

    def _model_candidate(self, model: Model) -> Candidate:
        _warn_of_english_instructions(self._items)
        by_code = model.config.draws_by_code
        attempts = []
        for item in self._items:
            for repeat in range(self.options.repeats or 1):
                request = candidate_request(item, repeat, self.options.images, by_code)
                if objection := model.objection(request):
                    raise InputError(f"{item.id}: {objection}")
                source = model.digest(request)
                attempts.append(AttemptRecord(item, repeat, source=source))
        return Candidate(model, self._info(model.config), attempts)


def _warn_of_english_instructions(items: Sequence[Item]) -> None:
    languages = set()
    for item in items:
        if item.instruction is None and wording_for(item) is None:
            languages.add(item.language)
    if languages:
        log.warning(
            f"Prompts in '{min(languages)}' ask for their answer in English. "
            "Set 'instruction' to word that yourself."
        )


def _with_supplied(
    attempt: AttemptRecord, given: str | Path | None, pictures: Pictures | None
) -> AttemptRecord:
    if isinstance(given, Path):
        attempt = with_file(attempt, given, pictures)
        return replace(attempt, source=attempt.answer.image or "")
    attempt = replace(attempt, source=digest(given))
    if given is None:
        return attempt
    try:
        return with_text(attempt, Reply(text=given))
    except UnusableReply as error:
        return attempt.failed(error)


def supplied_attempts(
    supplied: Supplied,
    items: Sequence[Item],
    repeats: int | None,
    pictures: Pictures | None,
) -> list[AttemptRecord]:
    """An attempt for each supplied answer, and a missing one where there is none."""
    pairs: list[tuple[AttemptRecord, str | Path | None]] = []
    has_too_many = []
    for item in items:
        answers = supplied.get(item.id, [None])
        if repeats and len(answers) > repeats:
            has_too_many.append(item.id)
        for repeat in range(repeats or len(answers)):
            given = answers[repeat] if repeat < len(answers) else None
            pairs.append((AttemptRecord(item, repeat), given))
    if has_too_many:
        log.warning(
            f"Answers beyond --repeats {repeats} are left out for {some(has_too_many)}."
        )
    if unselected := supplied.keys() - {item.id for item in items}:
        log.info(
            f"The answers to {count(len(unselected), 'item')} outside the selection "
            "are not marked."
        )

    attempts = in_threads(lambda pair: _with_supplied(*pair, pictures), pairs)
    if missing := [each.item.id for each in attempts if each.answer == NO_ANSWER]:
        log.warning(
            f"No answer was supplied for {count(len(missing), 'attempt')}: "
            f"{some(missing)}."
        )
    if errors := [each.answer.error for each in attempts if each.answer.error]:
        log.warning(f"{count(len(errors), 'answer')} cannot be read: {some(errors, 3)}")
    return attempts
