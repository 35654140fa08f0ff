"""YAML in which every value is the text that was typed, and mappings know their lines.

Plain YAML would turn the answer `no` into false, `010` into 8 and the id `1.10` into
1.1.
"""

import re
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import yaml

from markscheme import limits
from markscheme.errors import InputError, log
from markscheme.files.text import read_text

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOTHING = ("", "~", "null")
"""What stands for no value, unless it is in quotes."""
_NEVER_WRAP = 1 << 20
"""A width that no line reaches."""

# The " #2" of "answer: rule #2". A comment that is meant has a space after its "#".
_UNMEANT_COMMENT = re.compile(r" +#\S")
# Line breaks to YAML, such as U+2028, that survive only as escapes in double quotes
_RARE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


class Mapping(dict[str, Any]):
    """A YAML mapping that knows the line on which it, and each of its keys, stands."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}


def line_of(root: Any, steps: tuple[int | str, ...]) -> int | None:
    """The line of the deepest of these keys and indexes that exists."""
    line = None
    value = root
    for step in steps:
        if isinstance(value, Mapping):
            line = value.lines.get(str(step), line or value.line)
        try:
            value = value[step]
        except (KeyError, IndexError, TypeError):
            break
        # A member of a list has no key, so it stands where its own fields start.
        if isinstance(value, Mapping) and isinstance(step, int):
            line = value.line
    return line


def read_yaml(path: Path) -> Any:
    """The file's one document, as mappings, lists, text and None."""
    text = read_text(path)
    try:
        _check_depth(path, text)
        nodes = list(yaml.compose_all(text, _LOADER))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.YAMLError as error:
        raise InputError(
            f"{path} is not valid YAML ({error}). Remove that character."
        ) from None
    # A stray "---" starts a document with nothing in it.
    documents = [node for node in nodes if node.value != ""]
    if len(documents) != 1:
        raise InputError(
            f"{path} holds {len(documents)} YAML documents. It must hold one."
        )
    return _Builder(path, text).build(documents[0], 0)


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    """The parser's complaint, with its line and the likeliest way to mend it."""
    mark = error.problem_mark or error.context_mark
    index = mark.line if mark else 0
    lines = text.split("\n")
    if index < len(lines) and "\t" in lines[index]:
        mend = "Indent with spaces, not tabs."
    else:
        mend = (
            "Check the indentation, and put text that holds ': ', '#' or '\\', "
            "or starts with a sign, in single quotes."
        )
    return InputError(
        f"{path}, line {index + 1}: not valid YAML ({error.problem}). {mend}"
    )


def _check_depth(path: Path, text: str) -> None:
    """Refuses deep nesting, on which composing would overflow the stack in C."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > limits.NESTING:
            raise InputError(
                f"{path} is nested more than {limits.NESTING} deep. Flatten it."
            )


def _gap(one: yaml.Node, other: yaml.Node) -> int:
    """How many characters stand between two nodes."""
    return int(other.start_mark.index - one.end_mark.index)


def _unquoted_neighbours(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    """Each two texts that follow one another in a list or mapping, with no quotes."""
    members = node.value
    if isinstance(node, yaml.MappingNode):
        members = chain.from_iterable(node.value)
    texts = []
    for member in members:
        if isinstance(member, yaml.ScalarNode) and member.value:
            texts.append(member)
    neighbours: list[tuple[yaml.Node, yaml.Node]] = []
    for one, other in pairwise(texts):
        if not one.style and not other.style:
            neighbours.append((one, other))
    return neighbours


class _Builder:
    """Turns the parser's nodes into values, and refuses what was likely mistyped."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._lines = text.split("\n")
        self._built = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        self._built += 1
        if self._built > limits.YAML_NODES or depth > limits.NESTING:
            raise self._error(
                node,
                "the file, with its aliases written out, is too large or deep. "
                "Split it.",
            )
        if node.tag.startswith("!") and node.tag != "!":
            raise self._error(node, "text that starts with '!' needs quotes round it.")
        if isinstance(node, yaml.ScalarNode):
            return self._text(node)
        if getattr(node, "flow_style", False):
            self._check_commas(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(child, depth + 1) for child in node.value]
        return self._mapping(node, depth)

    def _text(self, node: yaml.ScalarNode) -> str | None:
        text: str = node.value
        if node.style:  # in quotes, or a block
            return text
        self._check_comment(node)
        return None if text in _NOTHING else text

    def _mapping(self, node: yaml.Node, depth: int) -> Mapping:
        mapping = Mapping(node.start_mark.line + 1)
        merged = []
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(
                    key, "text that starts with '{' or '[' needs quotes round it."
                )
            value = self.build(child, depth + 1)
            if key.value == "<<":
                merged += value if isinstance(value, list) else [value]
            elif key.value in mapping:
                raise self._error(key, f"'{key.value}' is given twice. Keep one.")
            else:
                mapping[key.value] = value
                mapping.lines[key.value] = key.start_mark.line + 1
        # The mapping's own fields win over those that "<<" brings in.
        for source in merged:
            if not isinstance(source, dict):
                raise self._error(
                    node, "'<<' must be followed by an alias of a mapping."
                )
            for name, value in source.items():
                mapping.setdefault(name, value)
        return mapping

    def _check_commas(self, node: yaml.Node) -> None:
        """Refuses `[44,3, 55,7]`, in which each decimal would become two values."""
        neighbours = _unquoted_neighbours(node)
        # Someone who writes `[1,2,3]` puts no space after any comma.
        if all(_gap(one, other) <= 1 for one, other in neighbours):
            return
        for one, other in neighbours:
            between_digits = one.value[-1].isdigit() and other.value[0].isdigit()
            if between_digits and _gap(one, other) == 1:
                raise self._error(
                    one,
                    f"the comma in {one.value},{other.value} splits it. "
                    "Put it in quotes, or use a point.",
                )

    def _check_comment(self, node: yaml.Node) -> None:
        """Warns where a "#" has cut a value short."""
        end = node.end_mark
        if end.line >= len(self._lines):
            return
        if _UNMEANT_COMMENT.match(self._lines[end.line][end.column :]):
            log.warning(
                f"{self._path}, line {end.line + 1}: all after '#' is a comment. "
                "If it is text, put quotes round it."
            )

    def _error(self, node: yaml.Node, message: str) -> InputError:
        return InputError(f"{self._path}, line {node.start_mark.line + 1}: {message}")


class _Writer(yaml.SafeDumper):
    """Writes YAML for `read_yaml`, with lists indented and with few quotes."""

    # Every value is read back as text, so `no` and `010` need no quotes.
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text_node(writer: yaml.SafeDumper, text: str) -> yaml.Node:
    """The node for a text, in the plainest style that is read back the same."""
    style = None
    if _RARE_LINE_BREAK.search(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif text in _NOTHING:
        style = "'"
    return writer.represent_scalar("tag:yaml.org,2002:str", text, style)


_Writer.add_representer(str, _text_node)


def as_read(value: Any) -> Any:
    """The value as `read_yaml` would give it back: mappings, lists and text."""
    if isinstance(value, dict):
        mapping = {}
        for name, member in value.items():
            if member is not None:
                mapping[str(name)] = as_read(member)
            elif len(str(name)) == 1:
                # The name is a label, and an option with no text is still an option.
                mapping[str(name)] = ""
        return mapping
    if isinstance(value, list | tuple):
        return [as_read(member) for member in value if member is not None]
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def to_yaml(value: Any) -> str:
    """The value as the text of a YAML file."""
    return yaml.dump(
        as_read(value),
        Dumper=_Writer,
        allow_unicode=True,
        sort_keys=False,
        width=_NEVER_WRAP,
    )
