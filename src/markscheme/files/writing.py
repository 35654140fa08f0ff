"""Writing the files that users ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from markscheme.errors import InputError


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """Where to write, so that the file appears whole or not at all."""
    if path.suffix == ".sqlite":
        raise InputError(f"{path} would overwrite a results file. Choose another name.")
    direct = path.exists() and not path.is_file()
    partial = path if direct else path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if not direct:
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None
    finally:
        if not direct and partial.exists():
            partial.unlink()


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    with (
        _whole(path) as partial,
        partial.open("w", encoding=encoding, newline="") as file,
    ):
        yield file


def replacing_bytes(path: Path, data: bytes) -> None:
    with _whole(path) as partial:
        partial.write_bytes(data)


def as_text(cell: str) -> str:
    """For a CSV file: an apostrophe before whatever a spreadsheet would run as a formula."""
    return (
        f"'{cell}"
        if cell.lstrip()[:1] in tuple("=+-@＝＋－＠") or cell[:1] in ("\t", "\r")
        else cell
    )
