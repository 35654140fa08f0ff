"""What kind of question a draft is, going by the answer types in its key.

An answer type is a kind of answer that students gave, with their share and whether it
earns the mark. Those that earn the mark say whether a key or a judge can mark the item.
"""

import re
from collections.abc import Sequence

from markscheme.authoring.drafts import Draft, Fields
from markscheme.notation.numbering import SERIES, ranges_in, selection_in
from markscheme.notation.plain import fold_width, plain
from markscheme.notation.values import infer_kind, parses_as

# What parts answers of which any one will do: "A or B", "ア または イ"
ALTERNATIVES = re.compile(r"\s*(?:または|又は| or )\s*")

_FEWEST_OPTIONS = 2
"""How many options a choice has at least, even if the key names only the first."""

_Selection = list[tuple[str, str]]
"""The labels in an answer, each after the name of its blank or after empty text."""


def labels_in(answer: str) -> list[str]:
    """The labels of an answer that is nothing but labels, and else none."""
    return [label for _, label in selection_in(answer) or ()]


def _series_of(label: str, named_types: Sequence[Fields]) -> list[str]:
    """The series that a label is in, as far as the last label that any type names."""
    series = next(series for series in SERIES if label in series)
    positions = []
    for answer_type in named_types:
        for other in labels_in(answer_type["text"]):
            positions.append(series.find(other))
    length = max(_FEWEST_OPTIONS, max(positions) + 1)
    return list(series[:length])


def _make_named_blanks(
    draft: Draft, named_types: Sequence[Fields], chosen: _Selection
) -> None:
    """Makes a question with a choice for each blank, keyed as in "X: ア, Y: カ"."""
    offered = ranges_in(draft.fields["question"])
    draft.make_open()
    slots = {}
    for blank, label in chosen:
        ranges = [labels for labels in offered if label in labels]
        slots[blank] = ranges[0] if ranges else _series_of(label, named_types)
    draft.fields["slots"] = slots
    draft.fields["answer"] = dict(chosen)
    for answer_type in named_types:
        answer = dict(selection_in(answer_type["text"]) or ())
        if answer.keys() == slots.keys():
            answer_type["answers"] = [answer]


def _selections_in(text: str, size: int, in_order: bool) -> list[str]:
    """The answers of `size` labels that the text of an answer type covers."""
    if size == 1 or in_order:
        forms = ALTERNATIVES.split(text)
    else:
        forms = re.split("[、，]", text)
    answers = []
    for form in forms:
        labels = labels_in(form)
        if len(labels) == size:
            answers.append(", ".join(labels))
    return answers


def _make_selection(
    draft: Draft, named_types: Sequence[Fields], chosen: list[str]
) -> None:
    """Makes a question whose answer is one label, several, or several in order."""
    fields = draft.fields
    if not set(chosen) <= set(draft.labels):
        draft.make_open()
        fields["labels"] = _series_of(chosen[0], named_types)
    right = next(each for each in named_types if each["correct"])
    in_order = "→" in right["text"]
    if in_order:
        labels = draft.labels
        draft.make_open()
        fields["slots"] = {str(place + 1): labels for place in range(len(chosen))}
    fields["format"] = "slots" if len(chosen) > 1 else "choice"
    fields["answer"] = ", ".join(chosen)
    for answer_type in named_types:
        if answers := _selections_in(answer_type["text"], len(chosen), in_order):
            answer_type["answers"] = answers


def _make_keyed(draft: Draft, types: Sequence[Fields], right: str) -> bool:
    """Gives a draft a key if its right answer is labels or a value, and says so."""
    if chosen := selection_in(right):
        named_types = [each for each in types if each["role"] == "named"]
        if len(chosen) > 1 and all(blank for blank, _ in chosen):
            _make_named_blanks(draft, named_types, chosen)
        else:
            _make_selection(draft, named_types, labels_in(right))
        return True
    answer = plain(right.partition("\n")[0])
    kind = infer_kind(answer)
    if kind == "text":
        return False
    draft.make_open()
    draft.fields["answer"] = answer
    for answer_type in types:
        text = plain(answer_type["text"])
        is_value = parses_as(kind, text) and kind != "number"
        answer_type["answers"] = [text] if is_value else []
    return True


def _make_judged(draft: Draft, right_texts: Sequence[str]) -> None:
    """Makes a written question, or a choice with a reason if the key names a label."""
    folded = [fold_width(text) for text in right_texts]
    picked = []
    for label in draft.labels:
        # "アを選択し、…", "記号: ア, 理由: …"
        picks_label = re.compile(rf"(?:^|: ?){label}(?:を選|,)")
        if any(picks_label.search(text) for text in folded):
            picked.append(label)
    if picked:
        draft.fields["format"] = "choice+reason"
        draft.fields["answer"] = picked
    else:
        draft.make_open()
        draft.fields["format"] = "written"


def apply_answer_types(draft: Draft, scoring: Fields) -> None:
    """Gives a draft its answer types, and the format and key that they imply.

    `scoring` has the types, the conditions and the examples, and the draft takes them
    without copying.
    """
    types = scoring["types"]
    draft.fields["types"] = types
    right_texts = [each["text"] for each in types if each["correct"]]
    has_guidance = bool(scoring["conditions"]) or any(
        example["correct"] for example in scoring["examples"]
    )
    if not has_guidance and len(right_texts) == 1:
        if _make_keyed(draft, types, right_texts[0]):
            return
    for name in ("conditions", "examples"):
        if scoring[name]:
            draft.fields[name] = scoring[name]
    _make_judged(draft, right_texts)
    if not has_guidance and right_texts:
        draft.fields["model_answer"] = right_texts[0]
        draft.flag(
            "A judge marks it by its answer types. "
            "Give it an answer, if a key can mark it."
        )
