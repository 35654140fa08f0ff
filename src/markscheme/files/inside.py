"""Paths that users type, kept inside one folder."""

from pathlib import Path


def file_in(folder: Path, name: str) -> Path | None:
    """The file at this path from the folder, if there is one.

    `folder` is resolved already. Anyone may have typed the path, so it never reaches
    outside that.
    """
    try:
        path = (folder / name.replace("\\", "/")).resolve()
        if path.is_relative_to(folder) and path.is_file():
            return path
    except (OSError, ValueError):
        pass
    return None
