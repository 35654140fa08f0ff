"""The data behind the page's list of items, which its script opens on demand."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

from markscheme import images, limits
from markscheme.analysis.attempts import status_of
from markscheme.analysis.compare import Leaderboard
from markscheme.errors import count, log
from markscheme.exams.check import key_of
from markscheme.report.markup import to_html
from markscheme.schema.exam import Drawing, Item, Written
from markscheme.schema.marks import Mark
from markscheme.store.folder import AttemptRecord, Store

_IMAGE_BUDGET = 40 * limits.MEGABYTE
_LONGEST_TEXT = 20_000


def _cut(text: str | None) -> str | None:
    if text is None or len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]}\n[… {len(text) - _LONGEST_TEXT:,} characters left out; 'markscheme export' has all …]\n{text[-half:]}"


def picture_address(name: str, rotate: int = 0) -> str:
    """Where the server has it."""
    return f"/picture/{rotate}/{quote(name)}"


class ItemData:
    def __init__(self, store: Store, fields: Sequence[Leaderboard]) -> None:
        self._store = store
        self._pictures: dict[tuple[str, int], int] = {}
        self.exams = [self._exam(field) for field in fields]

    def _picture(self, name: str | None, rotate: int = 0) -> int | None:
        return (
            None
            if name is None
            else self._pictures.setdefault((name, rotate), len(self._pictures))
        )

    def _version(self, item: Item) -> dict[str, Any]:
        scheme, key = item.scheme, key_of(item)
        shown = (
            [f"{k}: {v}" for k, v in key.items()]
            if isinstance(key, dict)
            else [key]
            if isinstance(key, str)
            else key
        )
        version: dict[str, Any] = {
            "prompt": [
                to_html(p) if isinstance(p, str) else self._picture(p.image, p.rotate)
                for p in item.prompt
            ],
            "key": to_html(", ".join(shown or [])),
            "conditions": to_html(scheme.conditions)
            if isinstance(scheme, Written)
            else "",
            "students": item.student_correct_rate,
            "unreliable": item.shares_unreliable,
            "types": [
                [k.id, to_html(k.text or " / ".join(k.answers)), k.correct, k.share]
                for k in item.types
            ],
            "runs": [],
        }
        if isinstance(scheme, Drawing):
            reference = scheme.reference
            version["points"] = [
                [point.question, point.weight] for point in scheme.points
            ]
            version["reference"] = (
                self._picture(reference.image, reference.rotate) if reference else None
            )
        return version

    def _attempt(self, attempt: AttemptRecord, mark: Mark | None) -> dict[str, Any]:
        answer = attempt.answer
        fields = {
            "status": status_of(attempt, mark),
            "outcome": answer.outcome,
            "reply": _cut(answer.reply),
            "reasoning": _cut(answer.reasoning) or None,
            "read": answer.read,
            "image": self._picture(answer.image),
            "error": answer.error,
        }
        return {name: v for name, v in fields.items() if v is not None} | (
            mark.model_dump(exclude_defaults=True) if mark else {}
        )

    def _exam(self, field: Leaderboard) -> dict[str, Any]:
        """Runs of different editions may have sat different versions of an item, and each is shown."""
        items: dict[str, dict[str, Any]] = {}
        for number, contender in enumerate(field.contenders):
            shown: dict[str, list[dict[str, Any]]] = {}
            for attempt, mark in zip(
                contender.marking.attempts, contender.marking.marks, strict=True
            ):
                shown.setdefault(attempt.item.id, []).append(
                    self._attempt(attempt, mark)
                )
            for name, item in contender.items.items():
                tags = [
                    item.format,
                    item.difficulty,
                    item.image_type,
                    "/".join(item.taxonomy),
                ]
                record = items.setdefault(
                    name,
                    {
                        "id": name,
                        "subject": item.subject,
                        "tags": list(filter(None, tags)),
                        "versions": {},
                    },
                )
                if item.marking_digest not in record["versions"]:
                    record["versions"][item.marking_digest] = self._version(item)
                value = contender.values.get(
                    "relaxed" if item.format == "drawing" else "accuracy", {}
                ).get(name)
                record["versions"][item.marking_digest]["runs"].append(
                    {"run": number, "value": value, "attempts": shown[name]}
                )
        entries = field.board.entries
        return {
            "runs": [entry.label for entry in entries],
            "students": next(
                (entry.score.students for entry in entries if entry.score.students),
                None,
            ),
            "items": [
                record | {"versions": list(record["versions"].values())}
                for record in items.values()
            ],
        }

    def addresses(self) -> list[str]:
        return [picture_address(*picture) for picture in self._pictures]

    def pictures(self) -> list[str]:
        """As data addresses, reduced so that together they stay within the budget."""
        each = _IMAGE_BUDGET // max(1, len(self._pictures))
        side = 1000 if each > 100_000 else 640 if each > 25_000 else 448

        def reduced(picture: tuple[str, int]) -> str:
            try:
                blob = images.thumbnail(
                    self._store.pictures.read(picture[0]), picture[1], side, each
                )
            except images.BadImage:
                return ""
            return blob.data_url

        if len(self._pictures) > 300:
            log.info(f"Reducing {count(len(self._pictures), 'image')} for the report.")
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
            return list(threads.map(reduced, self._pictures))
