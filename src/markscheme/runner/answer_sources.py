"""What `--answers` names: who answered, and the attempts that their answers make."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from markscheme import images, limits
from markscheme.errors import InputError, count, log, some
from markscheme.files.records import is_json
from markscheme.files.table import TABLE_SUFFIXES
from markscheme.marking.methods import method_of
from markscheme.runner.answers import with_file, with_text
from markscheme.runner.answers_file import is_answers_file, read_answers_file
from markscheme.runner.supplied import Given, Supplied, read_drawings
from markscheme.schema.attempts import NO_ANSWER, AttemptRecord, ModelConfig
from markscheme.schema.base import digest
from markscheme.schema.calls import Reply, UnusableReply
from markscheme.schema.exam import Exam, Item
from markscheme.schema.marks import Answer
from markscheme.store.pictures import Pictures
from markscheme.threads import in_threads

_TELLING_CHARS = 200
"""No two candidates write the same reply of this length by chance."""


@dataclass(frozen=True)
class AnswerSet:
    """One candidate's supplied answers, whether or not a command marks them all."""

    path: Path
    """The file or folder that the run is known by."""
    supplied: Supplied
    who: str | None = None
    """The candidate, where the file names one."""
    drawings: Path | None = None
    """A folder of drawings that was given beside the file."""

    @property
    def config(self) -> ModelConfig:
        # An export shows a candidate's endpoint, so the path itself is kept out of it.
        endpoint = (
            f"drawings {digest(str(self.drawings))[:12]}" if self.drawings else ""
        )
        return ModelConfig(
            spec=f"answers/{self.who or self.path.name}", endpoint=endpoint
        )

    def confirms(self, attempt: AttemptRecord) -> bool | None:
        """Whether a stored answer is the one supplied now. None if there is none."""
        answers = self.supplied.get(attempt.item.id, ())
        given = answers[attempt.repeat] if attempt.repeat < len(answers) else None
        if isinstance(given, Path):
            with suppress(images.BadImage):
                name = images.content_name(images.read_file(given))
                return name == attempt.answer.image
            return False
        if given is None:
            return None
        reply = given.reply if isinstance(given, Answer) else given
        return reply == attempt.answer.reply

    def is_behind(self, attempts: Sequence[AttemptRecord]) -> bool:
        """Whether a run's stored answers show that they came from these very ones.

        Two models may well agree on a few short answers, so that is not enough.
        """
        answered = [each for each in attempts if each.answer.outcome]
        if not (answered and all(map(self.confirms, answered))):
            return False
        for answer in (attempt.answer for attempt in answered):
            if answer.image or len(answer.reply or "") >= _TELLING_CHARS:
                return True
        return self.supplied.keys() <= {attempt.item.id for attempt in attempts}


def _replies_beside_drawings(folder: Path, exam: Exam) -> Path | None:
    """The folder's own file of replies, where the exam has questions too."""
    if all(item.wants_picture for item in exam.items):
        return None
    files = []
    for path in sorted(folder.iterdir()):
        may_be = is_json(path) or path.suffix.casefold() in TABLE_SUFFIXES
        if may_be and not path.name.startswith((".", "~")) and is_answers_file(path):
            files.append(path)
    if len(files) > 1:
        raise InputError(
            f"{folder} has several files of replies: "
            f"{some([path.name for path in files])}. Name one with a second --answers."
        )
    return files[0] if files else None


def _joined(
    replies: Supplied, drawings: Supplied, file: Path, folder: Path
) -> Supplied:
    """The answers of a file and of a folder, which must not both answer one attempt."""
    both = dict(replies)
    for item_id, (drawing,) in drawings.items():
        first, *later = replies.get(item_id, [None])
        if first not in (
            None,
            drawing.resolve() if isinstance(drawing, Path) else None,
        ):
            raise InputError(
                f"{item_id} is answered both in {file} and in {folder}. Remove one."
            )
        both[item_id] = [drawing, *later]
    return both


def read_answers(paths: Sequence[Path], exam: Exam) -> list[AnswerSet]:
    """The candidates in a file of replies, a folder of drawings, or one of each."""
    folders = [path for path in paths if path.is_dir()]
    files = [path for path in paths if not path.is_dir()]
    if len(folders) > 1 or len(files) > 1:
        raise InputError(
            "--answers takes one file of replies and one folder of drawings at most. "
            "For several candidates, use a candidate column or a command for each."
        )
    if not folders:
        return _sets_in(files[0], exam)

    (folder,) = folders
    file = files[0] if files else _replies_beside_drawings(folder, exam)
    drawings = read_drawings(folder, exam, scans=True)
    if file is None:
        return [AnswerSet(folder.resolve(), drawings)]
    found, *others = _sets_in(file, exam, has_drawings=True)
    if others:
        raise InputError(
            f"{file} has several candidates, and {folder} has one's drawings. "
            "Give each drawing's path as its reply, and only the file to --answers."
        )
    both = _joined(found.supplied, drawings, file, folder)
    if files:
        return [replace(found, supplied=both, drawings=folder.resolve())]
    return [replace(found, supplied=both, path=folder.resolve())]


def _sets_in(file: Path, exam: Exam, has_drawings: bool = False) -> list[AnswerSet]:
    by_candidate = read_answers_file(file, exam, has_drawings)
    if len(by_candidate) > limits.CANDIDATES:
        raise InputError(
            f"{file} has {len(by_candidate):,} candidates, and the limit is "
            f"{limits.CANDIDATES:,}. Split it, or rename the column."
        )
    path = file.resolve()
    return [AnswerSet(path, supplied, who) for who, supplied in by_candidate.items()]


def _with_reply(attempt: AttemptRecord, reply: Reply) -> AttemptRecord:
    # Marking again tells by the source whether the text alone decided the outcome.
    source = digest(reply.text) if reply.ending == "done" else digest(reply)
    attempt = replace(attempt, source=source)
    try:
        return with_text(attempt, reply)
    except UnusableReply as error:
        return attempt.failed(error)


def _with_exported(attempt: AttemptRecord, given: Answer) -> AttemptRecord:
    """The attempt with an answer from our own export, which ended as it did there."""
    outcome = given.outcome
    if outcome is None:
        return attempt.failed(given.error)
    if attempt.item.wants_picture:
        zero = method_of(attempt.item).zero(outcome)
        return replace(attempt, answer=given, key_mark=zero)
    reply = Reply(text=given.reply or "", reasoning=given.reasoning)
    if outcome in ("truncated", "refused"):
        reply = reply.model_copy(update={"ending": outcome})
    return _with_reply(attempt, reply)


def _with_given(
    attempt: AttemptRecord, given: Given, pictures: Pictures | None
) -> AttemptRecord:
    if isinstance(given, Path):
        attempt = with_file(attempt, given, pictures)
        return replace(attempt, source=attempt.answer.image or "")
    if isinstance(given, Answer):
        return _with_exported(attempt, given)
    if given is None:
        return replace(attempt, source=digest(None))
    return _with_reply(attempt, Reply(text=given))


def supplied_attempts(
    supplied: Supplied,
    items: Sequence[Item],
    repeats: int | None,
    pictures: Pictures | None,
    who: str | None = None,
) -> list[AttemptRecord]:
    """An attempt for each supplied answer, and a missing one where there is none."""
    whose = f"{who}: " if who else ""
    pairs: list[tuple[AttemptRecord, Given]] = []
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
            f"{whose}Answers beyond --repeats {repeats} are left out for "
            f"{some(has_too_many)}."
        )
    if unselected := supplied.keys() - {item.id for item in items}:
        log.info(
            f"{whose}The answers to {count(len(unselected), 'item')} outside the "
            "selection are not marked."
        )

    # Only pictures gain from threads, since marking text holds Python's lock.
    if any(isinstance(given, Path) for _, given in pairs):
        attempts = in_threads(lambda pair: _with_given(*pair, pictures), pairs)
    else:
        attempts = [_with_given(*pair, pictures) for pair in pairs]
    if missing := [each.item.id for each in attempts if each.answer == NO_ANSWER]:
        log.warning(
            f"{whose}No answer was supplied for {count(len(missing), 'attempt')}: "
            f"{some(missing)}."
        )
    if errors := [each.answer.error for each in attempts if each.answer.error]:
        log.warning(
            f"{whose}{count(len(errors), 'answer')} cannot be read: {some(errors, 3)}"
        )
    return attempts
