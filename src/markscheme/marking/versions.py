"""Whether two items are the same version of one question."""

from collections.abc import Callable, Iterable
from typing import Any

from markscheme.exams.figures import REFERENCE
from markscheme.marking.methods import method_of
from markscheme.marking.wording import LANGUAGES, wording_for
from markscheme.schema.base import digest
from markscheme.schema.exam import Item

_CONTENT = {"prompt", "scheme", "types", "withdrawn", "verbatim"}


def _without_file_names(value: Any) -> Any:
    """Dumped fields, with each figure known only by what it shows."""
    if isinstance(value, str):
        # An option's picture is named in its text, and is a figure of the prompt too.
        return REFERENCE.sub("", value)
    if isinstance(value, list):
        return [_without_file_names(member) for member in value]
    if not isinstance(value, dict):
        return value
    if value.get("image"):
        return [value["image"], value["rotate"]]
    return {name: _without_file_names(member) for name, member in value.items()}


def prompt_of(item: Item) -> str:
    """A digest of the question, whatever its figures' files are called."""
    return digest(_without_file_names(item.model_dump(mode="json", include={"prompt"})))


def content_of(item: Item) -> str:
    """A digest of the prompt and the key, and not of tags or students' shares."""
    fields = item.model_dump(mode="json", include=_CONTENT)
    for kind in fields["types"]:
        del kind["share"]
    return digest(_without_file_names(fields))


def instruction_of(item: Item) -> str:
    """How the candidate was told to answer, in the exam's words or in ours."""
    if item.instruction is not None:
        return item.instruction
    return method_of(item).instruction(wording_for(item) or LANGUAGES["en"])


def is_same_version(one: Item, other: Item) -> bool:
    if one is other:
        return True
    if instruction_of(one) != instruction_of(other):
        return False
    return one.marks == other.marks and content_of(one) == content_of(other)


def differ_in(aspect: Callable[[Item], str], versions: Iterable[Item]) -> bool:
    """Whether these versions of one item are unlike in this aspect."""
    # Runs that sat the very same item share one object, which saves most of the work.
    distinct = {id(item): item for item in versions}
    return len(distinct) > 1 and len(set(map(aspect, distinct.values()))) > 1
