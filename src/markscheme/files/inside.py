"""Paths that users type, kept inside one folder."""

from pathlib import Path

from markscheme.errors import InputError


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


def sheet_in(folder: Path, name: str, place: str, otherwise: str = "") -> Path:
    """The sheet that an exam's file names at `place`. `otherwise` is a further mend."""
    if file_in(folder.resolve(), name) is None:
        raise InputError(
            f"{place}: '{name[:80]}' is no file in the exam's folder. "
            f"Give a sheet's path from there{otherwise}."
        )
    return folder / name.replace("\\", "/")
