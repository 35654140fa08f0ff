"""The rows of a parquet file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markscheme.errors import InputError, missing_extra

_ROWS_AT_ONCE = 64
"""Rows may hold pictures, so only a few are in memory together."""


def read_parquet(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row by column name, after its place."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise missing_extra(str(path), "parquet") from None
    number = 0
    try:
        with ParquetFile(path) as file:
            for batch in file.iter_batches(_ROWS_AT_ONCE):
                for row in batch.to_pylist():
                    number += 1
                    yield f"{path}, row {number}", row
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        why = str(error).partition("\n")[0]
        raise InputError(
            f"{path} is not a readable parquet file ({why}). Fetch it again. "
            "In a Git clone, that takes 'git lfs pull'."
        ) from None
