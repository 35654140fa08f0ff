"""YAML in which every value is the text that was typed, and every mapping knows its lines.

Plain YAML would turn the answer `no` into false, `010` into 8 and the id `1.10` into 1.1.
"""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from markscheme import limits
from markscheme.errors import InputError, log
from markscheme.files.text import read_text

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Mapping(dict[str, Any]):
    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}


def line_of(root: Any, steps: tuple[int | str, ...]) -> int | None:
    """The line of the deepest of these keys and indexes that exists."""
    line = None
    for step in steps:
        if isinstance(root, Mapping):
            line = root.lines.get(str(step), line or root.line)
        try:
            root = root[step]
        except (KeyError, IndexError, TypeError):
            break
        if isinstance(root, Mapping) and isinstance(step, int):
            line = root.line
    return line


def read_yaml(path: Path) -> Any:
    text = read_text(path)
    try:
        _check_depth(path, text)
        documents = [
            node for node in yaml.compose_all(text, _LOADER) if node.value != ""
        ]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line if mark else 0
        shown = text.split("\n")[line : line + 1]
        mend = (
            "Indent with spaces, not tabs."
            if shown and "\t" in shown[0]
            else "Check the indentation, and put text that holds ': ', '#' or '\\', or starts with a sign, "
            "in single quotes."
        )
        raise InputError(
            f"{path}, line {line + 1}: not valid YAML ({error.problem}). {mend}"
        ) from None
    except yaml.YAMLError as error:
        raise InputError(
            f"{path} is not valid YAML ({error}). Remove that character."
        ) from None
    if len(documents) != 1:
        raise InputError(
            f"{path} holds {len(documents)} YAML documents. It must hold one."
        )
    return _Builder(path, text).build(documents[0], 0)


def _check_depth(path: Path, text: str) -> None:
    """Composing recurses, in C, so depth is measured first from the flat stream of events."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(
            event, yaml.CollectionEndEvent
        )
        if depth > limits.NESTING:
            raise InputError(
                f"{path} is nested more than {limits.NESTING} deep. Flatten it."
            )


class _Builder:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.lines = path, text.split("\n")
        self.nodes = 0

    def fail(self, node: yaml.Node, message: str) -> InputError:
        return InputError(f"{self.path}, line {node.start_mark.line + 1}: {message}")

    def check_commas(self, node: yaml.Node) -> None:
        """Between brackets, the comma in 44,3 would quietly make it two values."""
        members = (
            node.value
            if isinstance(node, yaml.SequenceNode)
            else [n for pair in node.value for n in pair]
        )
        plain = [
            member
            for member in members
            if isinstance(member, yaml.ScalarNode) and member.value
        ]
        gaps = [
            (a, b, b.start_mark.index - a.end_mark.index)
            for a, b in pairwise(plain)
            if not (a.style or b.style)
        ]
        if any(gap > 1 for _, _, gap in gaps):
            for one, other, gap in gaps:
                if gap == 1 and one.value[-1].isdigit() and other.value[0].isdigit():
                    raise self.fail(
                        one,
                        f"the comma in {one.value},{other.value} splits it. Put it in quotes, or use a point.",
                    )

    def check_comment(self, node: yaml.Node) -> None:
        mark = node.end_mark
        if mark.line < len(self.lines) and re.match(
            r" +#\S", self.lines[mark.line][mark.column :]
        ):
            log.warning(
                f"{self.path}, line {mark.line + 1}: all after '#' is a comment. If it is text, put quotes round it."
            )

    def build(self, node: yaml.Node, depth: int) -> Any:
        self.nodes += 1
        if self.nodes > limits.YAML_NODES or depth > limits.NESTING:
            raise self.fail(
                node,
                "the file, with its aliases written out, is too large or deep. Split it.",
            )
        if node.tag.startswith("!") and node.tag != "!":
            raise self.fail(node, "text that starts with '!' needs quotes round it.")
        if isinstance(node, yaml.ScalarNode):
            if node.style:
                return node.value
            self.check_comment(node)
            return None if node.value in ("", "~", "null") else node.value
        if getattr(node, "flow_style", False):
            self.check_commas(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(child, depth + 1) for child in node.value]
        mapping, merged = Mapping(node.start_mark.line + 1), []
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.fail(
                    key, "text that starts with '{' or '[' needs quotes round it."
                )
            value = self.build(child, depth + 1)
            if key.value == "<<":
                merged += value if isinstance(value, list) else [value]
            elif key.value in mapping:
                raise self.fail(key, f"'{key.value}' is given twice. Keep one.")
            else:
                mapping[key.value] = value
                mapping.lines[key.value] = key.start_mark.line + 1
        for source in merged:
            if not isinstance(source, dict):
                raise self.fail(node, "'<<' must be followed by an alias of a mapping.")
            for name, value in source.items():
                mapping.setdefault(name, value)
        return mapping


class _Writer(yaml.SafeDumper):
    """Every value is read back as text, so only what would be read as nothing needs quotes."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text_node(writer: yaml.SafeDumper, text: str) -> yaml.Node:
    style = (
        '"'
        if re.search("[\x85\u2028\u2029]", text)
        else "|"
        if "\n" in text
        else "'"
        if text in ("", "~", "null")
        else None
    )
    return writer.represent_scalar("tag:yaml.org,2002:str", text, style)


_Writer.add_representer(str, _text_node)


def as_read(value: Any) -> Any:
    """The value as `read_yaml` would give it back: mappings, lists and text."""
    if isinstance(value, dict):
        # An option with no text is still an option.
        return {
            str(name): as_read("" if member is None else member)
            for name, member in value.items()
            if member is not None or len(str(name)) == 1
        }
    if isinstance(value, list | tuple):
        return [as_read(member) for member in value if member is not None]
    return str(value).lower() if isinstance(value, bool) else str(value)


def to_yaml(value: Any) -> str:
    return yaml.dump(
        as_read(value),
        Dumper=_Writer,
        allow_unicode=True,
        sort_keys=False,
        width=1 << 20,
    )
