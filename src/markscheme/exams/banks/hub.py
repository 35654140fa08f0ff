"""Data sets on the Hugging Face Hub, fetched by its own client."""

import re
from dataclasses import dataclass
from pathlib import Path

from markscheme.errors import InputError, missing_extra

PREFIX = "hf://datasets/"

# "hf://datasets/MMMU/MMMU@main/Marketing", or the same after "hf/" or "hf:"
_NAME = re.compile(
    r"(?:hf://(?:datasets/)?|hf[:/])([\w.-]+/[\w.-]+)(?:@([\w.-]+))?(?:/(.*))?"
)
_WANTED = ("parquet", "jsonl", "json", "csv", "tsv", "png", "jpg", "jpeg", "webp")


@dataclass(frozen=True)
class DataSet:
    """A local copy of a data set, or of one folder or file in it."""

    path: Path
    name: str
    address: str
    """Names it at the commit that was fetched."""


def is_on_hub(name: str | Path) -> bool:
    """Whether this names a data set, and no file."""
    return (
        bool(isinstance(name, str) and _NAME.fullmatch(name))
        and not Path(name).exists()
    )


def fetch(name: str) -> DataSet:
    """The data set, from the client's cache as far as that has it."""
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise missing_extra(name, "parquet") from None
    found = _NAME.fullmatch(name)
    assert found is not None
    repository, revision, inside = found.groups()
    inside = (inside or "").strip("/")
    if ".." in inside.split("/"):
        raise InputError(f"{name} leads out of its data set. Remove the '..'.")
    patterns = [f"{inside}/*.{suffix}".lstrip("/") for suffix in _WANTED]
    try:
        copy = Path(
            snapshot_download(
                repository,
                repo_type="dataset",
                revision=revision,
                allow_patterns=[*patterns, inside] if inside else patterns,
            )
        )
    except Exception as error:  # the client's own errors have no common class
        why = " ".join(str(error).split())[:200]
        raise InputError(
            f"{name} cannot be fetched ({why}). Check the name and the network, "
            "and set HF_TOKEN if it is private or gated."
        ) from None
    if not (copy / inside).exists():
        raise InputError(f"{name} holds no parquet, JSON or CSV file. Check the path.")
    names = [
        repository.partition("/")[2],
        *Path(inside).parent.parts,
        Path(inside).stem,
    ]
    address = f"{PREFIX}{repository}@{copy.name}/{inside}".rstrip("/")
    return DataSet(copy / inside, "-".join(filter(None, names)), address)
