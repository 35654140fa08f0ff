"""A taxonomy of topics, and search keywords for finding pictures of them."""

import csv
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from markscheme.authoring.model_calls import BuildModels, ModelCalls
from markscheme.errors import InputError
from markscheme.files.text import read_text
from markscheme.files.writing import as_text, replacing
from markscheme.files.yamlfile import read_yaml
from markscheme.marking.judges.inquiries import json_object

SUFFIXES = (".txt", ".yaml", ".yml", ".json")
_ASK = """We are collecting figures for an exam in which candidates draw diagrams. The topic is: {}
Propose 5 to 10 short search queries that would find textbook or exam figures on this topic, each for another kind of
figure. Reply with one JSON object in this shape: {{"keywords": ["..."]}}"""


def _leaves(tree: Any, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(tree, dict) and tree:
        for name, under in tree.items():
            yield from _leaves(under, (*above, name))
    elif isinstance(tree, list) and tree:
        for member in tree:
            yield from _leaves(member, above)
    else:
        yield (*above, *(tree.split("/") if isinstance(tree, str) else ()))


def read_taxonomy(path: Path) -> list[str]:
    """Its paths, from a file with one on each line, or from nested YAML or JSON."""
    tree = (
        read_text(path).splitlines()
        if path.suffix.casefold() == ".txt"
        else read_yaml(path)
    )
    paths = (
        "/".join(filter(None, (level.strip() for level in leaf)))
        for leaf in _leaves(tree, ())
    )
    if not (
        found := list(
            dict.fromkeys(path for path in paths if path and not path.startswith("#"))
        )
    ):
        raise InputError(
            f"{path} names no topic. Put one on each line, such as Biology/Cells/Mitosis."
        )
    return found


def _keywords(fields: dict[str, Any]) -> list[str]:
    words = fields["keywords"]
    if not (
        isinstance(words, list)
        and words
        and all(isinstance(word, str) and word.strip() for word in words)
    ):
        raise ValueError("keywords must be a list of texts")
    return [word.strip() for word in words]


def write_keywords(
    paths: Sequence[str], models: BuildModels, target: Path
) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}

    async def propose(path: str, calls: ModelCalls) -> None:
        schema = json_object(keywords={"type": "array", "items": {"type": "string"}})
        found[path] = await calls.fields(schema, _keywords, _ASK.format(path))

    models.do({path: partial(propose, path) for path in paths})
    with replacing(target, "utf-8-sig") as file:
        rows = [
            (as_text(path), as_text(word))
            for path in paths
            for word in found.get(path, ())
        ]
        csv.writer(file).writerows([("taxonomy", "keyword"), *rows])
    return found
