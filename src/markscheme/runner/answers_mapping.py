"""Answers that a program hands over, by the ids of their items."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markscheme import images, limits
from markscheme.errors import InputError
from markscheme.runner.answer_sources import AnswerSet
from markscheme.runner.supplied import Given, ItemFinder, warn_of_rejected
from markscheme.schema.base import digest, storable
from markscheme.schema.exam import Exam, Item

MAPPING = "mapping-"
"""How the name starts that stands for a file's."""


def picture_bytes(answer: object, item: Item) -> bytes | None:
    """The picture that an answer is, or None for text. Raises BadImage."""
    from PIL import Image

    if isinstance(answer, str) and not item.wants_picture:
        return None
    if isinstance(answer, str | os.PathLike):
        return images.read_file(Path(answer))
    if isinstance(answer, Image.Image):
        return images.as_png(answer)
    if isinstance(answer, bytes):
        return answer
    raise InputError(
        f"The answer to {item.id} is {type(answer).__name__}. "
        "Give text, a PIL image, an image's bytes or a Path."
    )


@dataclass(frozen=True)
class AnswerMapping:
    """By id, an answer or a list of its repeats."""

    answers: Mapping[Any, Any]
    scratch: Path
    """A folder in which pictures wait until the run has them."""

    def as_set(self, exam: Exam) -> AnswerSet:
        """The answers, known by their content since they have no file."""
        finder = ItemFinder(exam.items, exam.rejected)
        supplied: dict[str, list[Given]] = {}
        warn_of_rejected("answers", filter(finder.is_rejected, map(str, self.answers)))
        for typed, given in self.answers.items():
            if finder.is_rejected(str(typed)):
                continue
            item = finder.require(str(typed), "answers", exam.info.name)
            repeats = given if isinstance(given, list | tuple) else [given]
            if item.id in supplied or len(repeats) > limits.REPEATS:
                raise InputError(
                    f"answers: give {item.id} once, with a list of at most "
                    f"{limits.REPEATS} repeats."
                )
            supplied[item.id] = [self._given(each, item) for each in repeats or [None]]
        contents = {
            item_id: [each.name if isinstance(each, Path) else each for each in repeats]
            for item_id, repeats in supplied.items()
        }
        return AnswerSet(Path(f"{MAPPING}{digest(contents)[:8]}"), supplied)

    def _given(self, answer: object, item: Item) -> Given:
        if answer is None:
            return None
        try:
            data = picture_bytes(answer, item)
        except images.BadImage as error:
            raise InputError(f"answers: the picture for {item.id} {error}.") from None
        if data is None:
            return storable(str(answer))
        path = self.scratch / images.content_name(data)
        path.write_bytes(data)
        return path
