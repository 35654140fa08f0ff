"""The pictures of a report, which its items name by number."""

from urllib.parse import quote

from markscheme import images, limits
from markscheme.errors import count, log, some
from markscheme.store.folder import Store
from markscheme.threads import in_threads

_IMAGE_BUDGET = 40 * limits.MEGABYTE
_MANY_PICTURES = 300
"""Reducing more than this takes long enough to be announced."""
_ABSENT = ""
"""The address of a picture that cannot be shown. The page says so in its place."""


def _longest_side(bytes_each: int) -> int:
    """The side, in pixels, at which a picture usually fits into so many bytes."""
    if bytes_each > 300_000:
        return 2000
    if bytes_each > 100_000:
        return 1000
    return 640 if bytes_each > 25_000 else 448


def picture_address(name: str, rotate: int = 0) -> str:
    """The address at which the server has a stored picture."""
    return f"/picture/{rotate}/{quote(name)}"


class PagePictures:
    """The pictures that a page shows, each numbered when it is first named."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._numbers: dict[tuple[str, int], int] = {}
        self.expected: set[str] = set()
        """Those that the folder must have. It keeps none for an unanswered item."""

    def number(self, name: str | None, rotate: int = 0) -> int | None:
        if name is None:
            return None
        return self._numbers.setdefault((name, rotate), len(self._numbers))

    def addresses(self) -> list[str]:
        """The pictures, in the order of their numbers, as addresses on the server."""
        addresses = []
        for name, rotate in self._numbers:
            is_there = self._store.pictures.has(name)
            addresses.append(picture_address(name, rotate) if is_there else _ABSENT)
        return addresses

    def embedded(self) -> list[str]:
        """The same as data addresses, reduced so that together they fit the budget."""
        bytes_each = _IMAGE_BUDGET // max(1, len(self._numbers))
        side = _longest_side(bytes_each)
        unusable = set()

        def reduced(picture: tuple[str, int]) -> str:
            name, rotate = picture
            try:
                data = self._store.pictures.read(name)
                return images.thumbnail(data, rotate, side, bytes_each).data_url
            except images.BadImage:
                unusable.add(name)
                return _ABSENT

        if len(self._numbers) > _MANY_PICTURES:
            log.info(f"Reducing {count(len(self._numbers), 'image')} for the report.")
        addresses = in_threads(reduced, list(self._numbers))
        self._warn_of(unusable & self.expected)
        return addresses

    def _warn_of(self, unusable: set[str]) -> None:
        folder = self._store.folder / "images"
        damaged = sorted(filter(self._store.pictures.has, unusable))
        mend = (
            "Restore the folder from a copy. Without one, give each run's command "
            "again, which brings back the exam's figures and any supplied drawings."
        )
        if lost := len(unusable) - len(damaged):
            log.warning(
                f"{folder} lacks {count(lost, 'image')}, so the report does too. {mend}"
            )
        if damaged:
            log.warning(
                f"The report lacks {count(len(damaged), 'damaged image')} of {folder}: "
                f"{some(damaged, 3)}. Delete each. {mend}"
            )
