"""The data behind the page's list of items, which its script opens on demand."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from markscheme import images, limits
from markscheme.analysis.compare import Leaderboard
from markscheme.analysis.compared_run import ComparedRun
from markscheme.analysis.markings import Marking, is_doubtful, outcome_under, type_under
from markscheme.errors import count, log
from markscheme.exams.check import key_of, key_text
from markscheme.marking.methods import method_of
from markscheme.report.markup import to_html
from markscheme.schema.attempts import AttemptRecord
from markscheme.schema.exam import Figure, Item
from markscheme.schema.marks import Mark
from markscheme.store.folder import Store
from markscheme.threads import in_threads

_IMAGE_BUDGET = 40 * limits.MEGABYTE
_LONGEST_TEXT = 20_000
_MANY_PICTURES = 300
"""Reducing more than this takes long enough to be announced."""

Json = dict[str, Any]


def _shortened(text: str | None) -> str | None:
    if text is None or len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    left_out = f"{len(text) - _LONGEST_TEXT:,} characters left out"
    return (
        f"{text[:half]}\n[… {left_out}; 'markscheme export' has all …]\n{text[-half:]}"
    )


def _longest_side(bytes_each: int) -> int:
    """The side, in pixels, at which a picture usually fits into so many bytes."""
    if bytes_each > 100_000:
        return 1000
    return 640 if bytes_each > 25_000 else 448


def picture_address(name: str, rotate: int = 0) -> str:
    """The address at which the server has a stored picture."""
    return f"/picture/{rotate}/{quote(name)}"


def _mark_fields(mark: Mark) -> Json:
    return mark.model_dump(exclude_defaults=True, exclude={"rules", "settles"})


def _checks_of_key(marking: Marking, attempt: AttemptRecord, mark: Mark) -> Json:
    """What became of the key's mark of an attempt, for which `mark` now counts."""
    shown: Json = {}
    if attempt.key_mark and mark is not attempt.key_mark:
        shown["key_mark"] = _mark_fields(attempt.key_mark)
        shown["type_id"] = type_under(attempt, mark)
        if marking.judge and not mark.by:
            shown["by"] = marking.judge.name
    elif attempt.key_mark:
        shown["by_key"] = True
    if is_doubtful(mark) and (failure := marking.failed_referral(attempt)):
        shown["error"] = f"The judge failed to settle it: {failure.error}"
    return shown


class ItemData:
    """Every item of every leaderboard, as JSON. Pictures stand in it as numbers."""

    def __init__(self, store: Store, leaderboards: Sequence[Leaderboard]) -> None:
        self._store = store
        self._pictures: dict[tuple[str, int], int] = {}
        self.exams = [self._exam(leaderboard) for leaderboard in leaderboards]

    def _picture(self, name: str | None, rotate: int = 0) -> int | None:
        if name is None:
            return None
        return self._pictures.setdefault((name, rotate), len(self._pictures))

    def _part(self, part: str | Figure | None) -> str | int | None:
        if isinstance(part, Figure):
            return self._picture(part.image, part.rotate)
        return None if part is None else to_html(part)

    def _version(self, item: Item) -> Json:
        """One version of an item, with room for the runs that sat it."""
        method = method_of(item)
        form = method.form()
        types = []
        for kind in item.types:
            text = to_html(kind.text or " / ".join(kind.answers))
            types.append([kind.id, text, kind.correct, kind.share])
        version: Json = {
            "prompt": [self._part(part) for part in item.prompt],
            "key": to_html(key_text(key_of(item))),
            "conditions": to_html(form.conditions),
            "students": item.student_correct_rate,
            "unreliable": item.shares_unreliable,
            "types": types,
            "runs": [],
        }
        if form.points:
            version["points"] = [
                [point.question, point.weight] for point in form.points
            ]
            version["scales"] = [scale.label for scale in form.scales]
            version["metric"] = method.main_metric.name
        if item.wants_picture:
            version["drawn"] = True
            version["reference"] = self._part(item.reference)
        return version

    def _attempt(
        self, marking: Marking, attempt: AttemptRecord, mark: Mark | None
    ) -> Json:
        answer = attempt.answer
        fields = {
            "status": attempt.status(mark),
            "repeat": attempt.repeat or None,
            "outcome": outcome_under(attempt, mark),
            "reply": _shortened(answer.reply),
            "reasoning": _shortened(answer.reasoning) or None,
            "read": answer.read,
            "image": self._picture(answer.image),
            "error": answer.error,
        }
        shown = {name: value for name, value in fields.items() if value is not None}
        if mark:
            shown |= _mark_fields(mark) | _checks_of_key(marking, attempt, mark)
        return shown

    def _add_run(self, records: dict[str, Json], number: int, run: ComparedRun) -> None:
        attempts: dict[str, list[Json]] = {}
        for attempt, mark in run.marking.with_marks():
            attempts.setdefault(attempt.item.id, []).append(
                self._attempt(run.marking, attempt, mark)
            )
        for item in run.items.values():
            if item.id not in records:
                tags = [
                    item.format,
                    item.difficulty,
                    item.image_type,
                    "/".join(item.taxonomy),
                ]
                records[item.id] = {
                    "id": item.id,
                    "subject": item.subject,
                    "tags": [tag for tag in tags if tag],
                    "versions": {},
                }
            # Runs of different editions may have sat different versions of an item.
            versions = records[item.id]["versions"]
            if item.marking_digest not in versions:
                versions[item.marking_digest] = self._version(item)
            result = {
                "run": number,
                "value": run.earned.get(item.id),
                "attempts": attempts[item.id],
            }
            versions[item.marking_digest]["runs"].append(result)

    def _exam(self, leaderboard: Leaderboard) -> Json:
        records: dict[str, Json] = {}
        for number, run in enumerate(leaderboard.runs):
            self._add_run(records, number, run)
        for record in records.values():
            record["versions"] = list(record["versions"].values())
        return {
            "runs": [entry.label for entry in leaderboard.board.entries],
            "names": [entry.score.name for entry in leaderboard.board.entries],
            "students": leaderboard.board.students,
            "items": list(records.values()),
        }

    def addresses(self) -> list[str]:
        """The pictures, in the order of their numbers, as addresses on the server."""
        return [picture_address(*picture) for picture in self._pictures]

    def pictures(self) -> list[str]:
        """The same as data addresses, reduced so that together they fit the budget."""
        bytes_each = _IMAGE_BUDGET // max(1, len(self._pictures))
        side = _longest_side(bytes_each)

        def reduced(picture: tuple[str, int]) -> str:
            name, rotate = picture
            try:
                data = self._store.pictures.read(name)
                return images.thumbnail(data, rotate, side, bytes_each).data_url
            except images.BadImage:
                return ""

        if len(self._pictures) > _MANY_PICTURES:
            log.info(f"Reducing {count(len(self._pictures), 'image')} for the report.")
        return in_threads(reduced, list(self._pictures))
