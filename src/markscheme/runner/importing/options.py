"""What an `import` command was asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """What to import, where to, and what the files themselves do not say."""

    path: Path
    out: Path
    name: str | None
    data: Path | None
    """Where the release, or the user's own exam, is now."""
    subset: str | None
    subject: str | None
    drawings: Path | None
    as_released: bool
