"""What every kind of source is read into."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

Fields = dict[str, Any]


@dataclass
class Draft:
    """An item of `exam.yaml`, with the number that a key would know it by."""

    number: tuple[int, ...]
    fields: Fields

    @property
    def review(self) -> Fields:
        found: Fields = self.fields.setdefault("review", {})
        return found

    @property
    def labels(self) -> list[str]:
        return list(self.fields.get("options") or self.fields.get("labels") or ())

    def flag(self, message: str) -> None:
        if message not in self.review.setdefault("flags", []):
            self.review["flags"].append(message)


@dataclass
class Drafts:
    folder: Path
    items: list[Draft] = field(default_factory=list)
    groups: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    finished: bool = True

    def add_file(self, wanted: str, data: bytes) -> str:
        """Returns its path in the exam's folder. Another picture of that name is never overwritten."""
        path = PurePosixPath(wanted)
        stem = re.sub(r"[^\w-]+", "-", path.stem)[:60]
        name = str(path.with_stem(stem))
        held = self.folder / name
        if (
            self.files.get(name, data) != data
            or held.is_symlink()
            or (held.exists() and held.read_bytes() != data)
        ):
            name = str(path.with_stem(f"{stem}-{hashlib.sha256(data).hexdigest()[:8]}"))
        self.files[name] = data
        return name
