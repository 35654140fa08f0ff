"""Keys onto drafts. Whatever does not join is listed."""

import copy
import re
from collections import Counter
from collections.abc import Sequence

from markscheme.authoring.drafts import Draft, Fields
from markscheme.authoring.keys import Key
from markscheme.notation.numbering import SERIES, number_of, ranges_in, selection_in
from markscheme.notation.plain import fold_width, plain
from markscheme.notation.values import infer_kind, parses_as

_NONE = {"", "-", "–", "—", "―", "ー", "n/a"}
_OR = re.compile(r"\s*(?:または|又は| or )\s*")
KEY_FIELDS = (
    "answer",
    "accept",
    "percent",
    "percent_correct",
    "slots",
    "types",
    "examples",
    "conditions",
    "model_answer",
    "kind",
    "tolerance",
    "format",
)


def _as_open(draft: Draft) -> None:
    """What looked like options stays in the question, as its text."""
    printed = "\n".join(
        f"{label} {text}" for label, text in draft.fields.pop("options", {}).items()
    )
    draft.fields["question"] = f"{draft.fields['question']}\n\n{printed}".strip()
    draft.fields.pop("labels", None)
    draft.fields.pop("format", None)


def _signs(text: str) -> list[str]:
    return [sign for _, sign in selection_in(text) or ()]


def _series_of(sign: str, seen: Sequence[str]) -> list[str]:
    series = next(series for series in SERIES if sign in series)
    return list(series[: max(2, *(series.find(other) + 1 for other in seen))])


def _selection(
    draft: Draft, types: list[Fields], chosen: list[tuple[str, str]]
) -> None:
    fields, named = draft.fields, [kind for kind in types if kind["role"] == "named"]
    seen = [sign for kind in named for sign in _signs(kind["text"])]
    if all(name for name, _ in chosen) and len(chosen) > 1:
        offered = ranges_in(fields["question"])
        _as_open(draft)
        fields["slots"] = {
            name: next((r for r in offered if sign in r), _series_of(sign, seen))
            for name, sign in chosen
        }
        fields["answer"] = dict(chosen)
        for kind in named:
            if (given := dict(selection_in(kind["text"]) or ())).keys() == fields[
                "slots"
            ].keys():
                kind["answers"] = [given]
        return
    if not set(draft.labels) >= {sign for _, sign in chosen}:
        _as_open(draft)
        fields["labels"] = _series_of(chosen[0][1], seen)
    in_order = "→" in next(kind["text"] for kind in named if kind["correct"])
    if in_order:
        labels = draft.labels
        _as_open(draft)
        fields["slots"] = {str(place + 1): labels for place in range(len(chosen))}
    fields["format"] = "slots" if len(chosen) > 1 else "choice"
    fields["answer"] = ", ".join(sign for _, sign in chosen)
    for kind in named:
        forms = (
            _OR.split(kind["text"])
            if len(chosen) == 1 or in_order
            else re.split("[、，]", kind["text"])
        )
        if answers := [
            ", ".join(signs)
            for form in forms
            if len(signs := _signs(form)) == len(chosen)
        ]:
            kind["answers"] = answers


def _by_types(draft: Draft, given: Fields) -> None:
    """The answer types that earn the mark say what kind of question it is."""
    fields, types = draft.fields, given["types"]
    right = [kind["text"] for kind in types if kind["correct"]]
    fields["types"] = types
    judged = given["conditions"] or any(
        example["correct"] for example in given["examples"]
    )
    if not judged and len(right) == 1 and (chosen := selection_in(right[0])):
        _selection(draft, types, chosen)
        return
    first = plain(right[0].partition("\n")[0]) if right else ""
    if not judged and len(right) == 1 and (kind := infer_kind(first)) != "text":
        _as_open(draft)
        fields["answer"] = first
        for other in types:
            other["answers"] = (
                [text]
                if parses_as(kind, text := plain(other["text"])) and kind != "number"
                else []
            )
        return
    fields |= {name: given[name] for name in ("conditions", "examples") if given[name]}
    picked = [
        label
        for label in draft.labels
        if any(re.search(rf"(?:^|: ?){label}(?:を選|,)", fold_width(t)) for t in right)
    ]
    if picked:
        fields |= {"format": "choice+reason", "answer": picked}
    else:
        _as_open(draft)
        fields["format"] = "written"
    if not judged and right:
        fields["model_answer"] = right[0]
        draft.flag(
            "A judge marks it by its answer types. Give it an answer, if a key can mark it."
        )


def _by_answer(draft: Draft, key: Key, usual: Sequence[str]) -> None:
    fields, given = draft.fields, dict(key.fields)
    answer, *others = (
        _OR.split(fold_width(key.answer))
        if selection_in(_OR.split(key.answer)[0])
        else [key.answer]
    )
    if answer.casefold() in _NONE:
        # The key has the question, and says that it is not a choice.
        _as_open(draft)
    else:
        if (
            not draft.labels
            and usual
            and set(_signs(answer) or [""]) <= set(usual)
            and "crops" in draft.review
        ):
            fields["labels"] = list(usual)
            draft.flag(
                "Its options were not found, so it was given the booklet's usual labels."
            )
        picked = _signs(answer) or (
            list(answer) if set(answer) <= set(draft.labels) else [answer]
        )
        if (
            fields.get("format") == "slots"
            and len(picked) == 1
            and not re.search(r"すべて|全て|\ball\b", draft.review.get("text", ""))
        ):
            draft.flag(
                f"It asks for several options and the key gives one ({answer}), so the key is left out."
            )
            return
        if fields.get("format") != "slots" and draft.labels and len(picked) > 1:
            draft.flag(
                "The key gives several options, so all are needed. If any one will do, put the others under 'accept'."
            )
        if not draft.labels and re.fullmatch("[A-Ea-eア-オ]", answer):
            draft.flag(
                "Its key looks like an option's label, but no options were found."
            )
        if len(picked) > 1 or fields.get("format") != "slots":
            fields.pop("format", None)
        fields["answer"] = answer
        given |= {"accept": others} if others else {}
    labels = {label.casefold(): label for label in draft.labels}
    if "percent" in given:
        given["percent"] = {
            labels.get(name, name): share for name, share in given["percent"].items()
        }
    fields |= given


def _split(draft: Draft, key: Key) -> Draft:
    """One item for each blank of a question that the key marks blank by blank."""
    blank = re.findall(r"[①-⑳]|\d+|[一二三四五六七八九十]+|[^\W_]", key.name)[-1]
    part = Draft(number_of(key.name), copy.deepcopy(draft.fields))
    japanese = re.search("[ぁ-ん]", draft.fields["question"])
    part.fields["id"] += blank if not blank.isascii() else f"-{blank}"
    part.fields["question"] += (
        f"\n\n（ここでは{blank}だけに答えなさい。）"
        if japanese
        else f"\n\n(Answer only part {blank}.)"
    )
    part.flag("The key marks this question in parts, so each part became an item.")
    return part


def join(drafts: Sequence[Draft], keys: Sequence[Key], notes: list[str]) -> list[Draft]:
    labelled = Counter(
        tuple(draft.labels) for draft in drafts if draft.labels
    ).most_common(1)
    usual = labelled[0][0] if labelled and labelled[0][1] > len(drafts) / 3 else ()
    numbers, result = Counter(draft.number for draft in drafts), []
    used: set[int] = set()
    keyless = []
    for draft in drafts:
        own = [
            key
            for key in keys
            if fold_width(key.name).casefold()
            == fold_width(draft.fields["id"]).casefold()
        ]
        subject = draft.fields.get("subject")
        ours = [
            k
            for k in keys
            if not subject
            or "/" not in k.name
            or k.name.casefold().startswith(f"{subject.casefold()}/")
        ]
        if not own and numbers[draft.number] == 1:
            own = [key for key in ours if number_of(key.name) == draft.number]
        parts = (
            []
            if own or numbers[draft.number] > 1
            else [k for k in ours if number_of(k.name)[:-1] == draft.number != ()]
        )
        if len({repr((key.answer, key.fields)) for key in own}) > 1:
            draft.flag(
                f"The key has {len(own)} different entries for it, so none was taken."
            )
            own = []
        used.update(map(id, own + parts))
        pairs: list[tuple[Draft, Key | None]] = [
            (_split(draft, key), key) for key in parts
        ]
        for each, key in pairs or [(draft, own[0] if own else None)]:
            result.append(each)
            if key and "types" in key.fields:
                _by_types(each, copy.deepcopy(key.fields))
            elif key:
                _by_answer(each, key, usual)
            elif keys:
                keyless.append(each.fields["id"])
            for flag in key.flags if key else ():
                each.flag(flag)
    notes += [f"The key has no entry for {', '.join(keyless)}."] * bool(keyless)
    notes += [
        f"{key.place}: the entry for '{key.name}' joins no question."
        for key in keys
        if id(key) not in used
    ]
    return result
