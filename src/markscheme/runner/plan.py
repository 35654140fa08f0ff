"""What a `run` command asks for, checked before anything is paid for or written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.exams.lacking import lacks, mentioned_figure
from markscheme.marking.methods import method_of
from markscheme.marking.prompts import as_shown, request_for
from markscheme.marking.wording import wording_for
from markscheme.models.base import Model
from markscheme.models.function import Function
from markscheme.runner.answer_sources import AnswerSet, read_answers, supplied_attempts
from markscheme.runner.answers_mapping import AnswerMapping
from markscheme.runner.figures import keep_figures, require_figures
from markscheme.runner.judging import require_sight, require_sight_of_answers
from markscheme.runner.options import CallOptions, Judge, RunOptions
from markscheme.schema.attempts import AttemptRecord, ModelConfig, RunInfo
from markscheme.schema.exam import Exam, Item
from markscheme.store.pictures import Pictures


@dataclass(frozen=True)
class Candidate:
    """A model or a set of supplied answers, and the attempts that it is to make."""

    model: Model | None
    """None where the answers are supplied."""
    info: RunInfo
    attempts: list[AttemptRecord]
    answers: AnswerSet | None = None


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
        self._answer_sets: list[AnswerSet] = []
        self._answered = items
        if isinstance(options.answers, AnswerMapping):
            self._answer_sets = [options.answers.as_set(exam)]
        elif options.answers:
            self._answer_sets = read_answers(options.answers, exam)
        if self._answer_sets:
            ids = set[str]().union(*(each.supplied for each in self._answer_sets))
            self._answered = [item for item in items if item.id in ids]

        if drafts := [item for item in items if item.draft]:
            log.info(
                f"Using {count(len(drafts), 'draft')} among "
                f"{count(len(items), 'item')}. 'markscheme serve' reviews them."
            )
        if exam.source and models:
            _warn_of_lacks(items)
        shown = bool(models) and options.images
        require_figures(exam, self._answered, shown=shown, judged=bool(self.judges))
        self._models = [self._model_candidate(model) for model in models]
        pictured = self._pictured() if self.judges else []
        for judge in self.judges:
            require_sight(judge.model, self._items_for(judge), options.images)
            require_sight_of_answers(judge.model, pictured)

    def _pictured(self) -> list[str]:
        """The ids of the items to which some supplied answer is a picture."""
        ids = []
        for item in self._answered if self._answer_sets else ():
            for answers in self._answer_sets:
                given = answers.supplied.get(item.id, ())
                if any(isinstance(each, Path) for each in given):
                    ids.append(item.id)
                    break
        return ids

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
        examples = {shot.id for shot in self.options.prompting.examples}
        shown = [item for item in self.exam.items if item.id in examples]
        keep_figures(pictures, self.exam, [*self._answered, *shown])
        candidates = list(self._models)
        for answers in self._answer_sets:
            attempts = supplied_attempts(
                answers.supplied,
                self._items,
                self.options.repeats,
                pictures,
                answers.who,
            )
            info = self._info(answers.config, str(answers.path))
            candidates.append(Candidate(None, info, attempts, answers))
        return candidates

    def _info(self, candidate: ModelConfig, answers_path: str | None = None) -> RunInfo:
        source = str(self.exam.source) if self.exam.source else None
        return RunInfo(
            exam=self.exam.info,
            candidate=candidate,
            images=self.options.images,
            subset=self.options.subset,
            exam_path=self.exam.address or source,
            answers_path=answers_path,
            prompting=self.options.prompting,
            labels=dict(self.options.labels),
            columns=dict(self.options.columns),
            subset_size=self.exam.size_of(self.options.subset),
        )

    def _model_candidate(self, model: Model) -> Candidate:
        _warn_of_english_instructions(self._items)
        info = self._info(model.config)
        if info.prompting.system and isinstance(model, Function):
            log.info(f"{model.spec} gets the system message as prompt.system.")
        attempts = []
        for item in self._items:
            for repeat in range(self.options.repeats or 1):
                attempt = AttemptRecord(as_shown(item, repeat, info), repeat)
                request = request_for(attempt, info)
                if objection := model.objection(request):
                    raise InputError(f"{item.id}: {objection}")
                attempts.append(replace(attempt, source=model.digest(request)))
        return Candidate(model, info, attempts)


def _warn_of_lacks(items: Sequence[Item]) -> None:
    lacking = {item.id for item, _ in lacks(items)}
    if ids := [i.id for i in items if i.id in lacking or mentioned_figure(i)]:
        log.warning(
            f"{count(len(ids), 'item')} may refer to an image or options that are not "
            f"there: {some(ids)}. 'markscheme check' shows why."
        )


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
