"""A release's items as an exam: as released, or corrected by its `errata.yaml`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markscheme.errors import InputError
from markscheme.exams.assemble import assemble, exam_fields
from markscheme.exams.fields import VERSION
from markscheme.exams.validation import item_placer
from markscheme.files.yamlfile import read_yaml
from markscheme.schema.exam import Correction, Exam, Problem

Record = dict[str, Any]
"""An item's or the exam's fields, before they are checked."""
Change = Callable[[dict[str, Record], Record, str, Any], bool]
"""Makes a benchmark's own kind of change, given all the items, one of them, and the
change's name and value. Returns whether the item held what the change looks for.
"""


@contextmanager
def reading_record(place: str, kind: str) -> Iterator[None]:
    """Names the place of a release's record that is not as its loader expects."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{place}: not {kind} ({error} is missing or wrong). Restore it."
        ) from None


@dataclass
class Edition:
    """A release on its way to being an exam."""

    fields: Record
    """Those of `exam.yaml`, without its version."""
    places: Sequence[str]
    """The file and line of each item."""
    name: str = "as-released"
    corrections: list[Correction] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def correct(self, errata: Path, change: Change | None = None) -> None:
        """Applies the errata to the fields.

        A copy that differs may lack what one looks for, and each miss is a problem.
        """
        self.name = "corrected"
        items = {item["id"]: item for item in self.fields["items"]}
        for entry in read_yaml(errata):
            changes = entry.pop("change", {})
            correction = Correction.model_validate(entry)
            self.corrections.append(correction)
            self.fields.setdefault("rotate", {}).update(changes.pop("rotate", {}))
            for item_id in filter(items.__contains__, correction.items):
                if not _apply(changes, items, items[item_id], change):
                    self._note_miss(item_id, correction)

    def _note_miss(self, item_id: str, correction: Correction) -> None:
        message = (
            f"This copy lacks what the correction '{correction.kind}' looks for. "
            "Check the item."
        )
        self.problems.append(
            Problem(id=item_id, kind="correction_missed", message=message)
        )

    def exam(self, root: Path, pictures: Path) -> Exam:
        """The exam, whose figures' paths start from `pictures`."""
        place = item_placer(self.places, root)
        fields = exam_fields({"version": VERSION, **self.fields}, place)
        exam = assemble(fields, pictures, place)
        return exam.model_copy(
            update={
                "info": exam.info.model_copy(update={"edition": self.name}),
                "corrections": tuple(self.corrections),
                "problems": (*exam.problems, *self.problems),
            }
        )


def _apply(
    changes: Record, items: dict[str, Record], item: Record, change: Change | None
) -> bool:
    """Makes every change, even after one has missed. Returns whether none did."""
    hits = []
    for name, value in changes.items():
        if name == "set":
            item.update(value)
        elif change is None:
            raise KeyError(name)
        else:
            hits.append(change(items, item, name, value))
    return all(hits)
