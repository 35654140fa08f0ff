"""A run's name where the user gives none: what it is, and how it differs."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from markscheme.schema.attempts import RunInfo
from markscheme.schema.base import digest

_LONGEST_VALUE = 24
_DIGEST_CHARS = 6


def _joined(*parts: str | None) -> str:
    return re.sub(r"[^\w.=-]+", "-", "-".join(part for part in parts if part))


def _conditions(info: RunInfo) -> Iterator[str]:
    prompting = info.prompting
    if info.candidate.draws_by_code:
        yield "svg"
    if info.exam.edition == "as-released":
        yield info.exam.edition
    if info.exam.described:
        yield "descriptions"
    elif not info.images:
        yield "no-images"
    if prompting.prompt:
        yield prompting.prompt
    if prompting.shots:
        yield f"{prompting.shots}-shot"
    if prompting.shuffle_options:
        yield "shuffled"
    if prompting.options_only:
        yield "options-only"
    if prompting.system:
        yield "system"
    for name, value in sorted(info.labels.items()):
        yield f"{name}={value}"


def default_name(info: RunInfo, who: str | None) -> str:
    """The exam, the candidate, the conditions and the labels."""
    source = info.candidate.spec
    if info.answers_path and not who and not source.startswith("inspect/"):
        source = info.answers_path
    candidate = re.sub(r"\.(jsonl?|csv|tsv|xlsx)$", "", Path(source).name)
    return _joined(info.exam.name, info.subset, candidate, *_conditions(info))


def _other_step(path: str | None, other: str | None) -> str:
    """The last folder or name in a path that the other path does not have there."""
    steps = Path(path or "").parts[::-1]
    others = (*Path(other or "").parts[::-1], *[""] * len(steps))
    return next(
        (own for own, its in zip(steps, others, strict=False) if own != its), ""
    )


def _brief(value: object) -> str:
    return str(value)[:_LONGEST_VALUE].strip()


def _differences(info: RunInfo, other: RunInfo) -> Iterator[str]:
    ours, theirs = info.candidate, other.candidate
    yield _other_step(ours.spec, theirs.spec) if not info.answers_path else ""
    for name in sorted(ours.options.keys() | theirs.options.keys()):
        if name not in ours.options:
            yield f"default-{name}"
        elif ours.options[name] != theirs.options.get(name):
            yield f"{name}={_brief(ours.options[name])}"
    if ours.endpoint != theirs.endpoint and ours.spec == theirs.spec:
        host, other_host = (urlsplit(each.endpoint).netloc for each in (ours, theirs))
        yield host if host != other_host else digest(ours.endpoint)[:_DIGEST_CHARS]
    yield _other_step(info.answers_path, other.answers_path)
    yield _other_step(info.exam_path, other.exam_path)
    for role in sorted(info.columns.keys() | other.columns.keys()):
        if info.columns.get(role) != other.columns.get(role):
            yield f"{role}={_brief(info.columns.get(role, 'default'))}"
    asked, other_asked = info.prompting, other.prompting
    if asked.system != other_asked.system:
        yield _brief(asked.system).rstrip(".")
    if (asked.template, asked.examples) != (other_asked.template, other_asked.examples):
        yield digest(asked.template, asked.examples)[:_DIGEST_CHARS]


def told_apart(name: str, info: RunInfo, holder: RunInfo) -> str:
    """A name that is taken, followed by how this run differs from its `holder`."""
    return _joined(name, *_differences(info, holder))
