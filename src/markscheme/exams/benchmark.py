"""What a built-in exam offers. A new one is a `Benchmark`, listed in `catalog.py`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from markscheme.exams.release import Release
from markscheme.schema.exam import Exam, Item
from markscheme.schema.findings import Published
from markscheme.schema.marks import Mark


class ReplyFiles(Protocol):
    """A release's own files of candidates' replies."""

    name: str
    """What messages call such files."""

    def published(self, data: Path | None) -> Path | None:
        """Where the release keeps its authors' replies, if it has any."""

    def copy_around(self, path: Path) -> Path | None:
        """The copy of the release that these files lie in, which spares a download."""

    def find(self, path: Path) -> dict[Path, list[Path]]:
        """Each run's files at or under the path, by the path that names the run."""

    def read(
        self, files: Sequence[Path], exam: Exam, subject: str | None
    ) -> Mapping[str, Sequence[str | None]]:
        """One run's replies by item id. None is a reply that was not given."""

    def section(self, item: Item) -> str | None:
        """The share of the exam that a run with a reply to this item should cover."""


class VerdictFile(Protocol):
    """A judge's verdict on one answer, in a file that a release's scripts wrote."""

    @property
    def path(self) -> Path: ...

    @property
    def id(self) -> str: ...

    @property
    def verdict(self) -> Mapping[str, Any]: ...

    def fault(self, item: Item) -> str | None:
        """Why the verdict cannot be scored against this item, if it cannot."""

    def drawing(self, folder: Path) -> Path | None:
        """The answer that was judged, if it can be found from the results' folder."""

    def reference(self, folder: Path) -> Path | None:
        """The reference that the judge saw, if it can be found."""


class VerdictFiles(Protocol):
    """A release's own files of verdicts, one for each answer."""

    name: str
    """What messages call such files."""
    suffix: str
    usual_subset: str
    """The subset that a folder is taken to cover, if all its files belong to it."""

    def read(self, path: Path) -> Sequence[VerdictFile]:
        """The files of this kind at or under the path, told by what they hold."""

    def released_ids(self) -> set[str]:
        """The ids of the release's items, which are known without a download."""

    def write(
        self, item: Item, mark: Mark, drawing: Path | None, reference: Path | None
    ) -> str:
        """The text of one file."""


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """A published exam, and whatever else its release has."""

    title: str
    release: Release
    load: Callable[[Path | None, bool], Exam]
    """Given the user's copy, if any, and whether to leave it as released."""
    further_releases: tuple[Release, ...] = ()
    """Any other source that `load` needs."""
    reply_files: ReplyFiles | None = None
    verdict_files: VerdictFiles | None = None
    write_layout: Callable[[Exam, Path], list[str]] | None = None
    """Writes any exam as the release lays out its own. Returns the ids left out."""
    published: Callable[[], Published] | None = None
    released_caution: str = ""
    """What a reader must know of any replies to the release's own prompts."""
