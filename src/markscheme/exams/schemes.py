"""An item's fields, turned into its mark scheme and answer types."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase

from markscheme.errors import some
from markscheme.exams.fields import Defect, Given, ItemFields, Options, TypeFields
from markscheme.notation.plain import plain
from markscheme.notation.values import case_matters, infer_kind, parses_as
from markscheme.schema.exam import (
    WILDCARD,
    AnswerType,
    Choice,
    Drawing,
    Example,
    Figure,
    Format,
    Option,
    Point,
    Scheme,
    Short,
    Slot,
    Slots,
    Written,
)

_OPTIONS = {"options", "labels", "print_options"}
_RUBRIC = {"model_answer", "conditions", "examples"}
_USES: dict[Format, set[str]] = {
    "choice": {*_OPTIONS, "answer", "accept", "percent"},
    "slots": {*_OPTIONS, "answer", "slots", "ordered"},
    "short": {
        "answer",
        "kind",
        "accept",
        "refer",
        "tolerance",
        "match_case",
        "blank",
        "blanks",
    },
    "written": {*_RUBRIC, "answer"},
    "choice+reason": {*_OPTIONS, *_RUBRIC, "answer"},
    "drawing": {"reference", "points"},
}


def _options(
    given: Options | None, labels: Sequence[str] | None, field: str
) -> tuple[Option, ...]:
    if isinstance(given, dict):
        pairs = [(label, text or "") for label, text in given.items()]
    else:
        names = labels or ascii_uppercase[: len(given or ())]
        if given and len(given) != len(names):
            raise Defect(
                "options",
                field,
                f"there are {len(given)} options for {len(names)} labels. Label each.",
            )
        pairs = list(zip(names, given or [""] * len(names), strict=True))
    options = tuple(Option(label=plain(label), text=text) for label, text in pairs)
    if len(options) < 2 or len({option.label for option in options} - {""}) < len(
        options
    ):
        raise Defect(
            "options", field, "give at least two options, each with a label of its own."
        )
    return options


def find_label(given: str, options: Sequence[Option]) -> str | None:
    """The option that a key names, by its label or by its text."""
    text = plain(given)
    label = re.sub(r"^\(|[).]$", "", text).casefold()
    tests: tuple[Callable[[Option], bool], ...] = (
        lambda option: option.label == text,
        lambda option: plain(option.text) == text,
        lambda option: option.label.casefold() == label,
        lambda option: plain(option.text).casefold() == text.casefold(),
    )
    for test in tests:
        if len(found := [option.label for option in options if test(option)]) == 1:
            return found[0]
    return None


def _label(given: str, options: Sequence[Option], field: str = "answer") -> str:
    label = find_label(given, options)
    if label is None:
        labels = some([option.label for option in options], 10)
        raise Defect(
            "key_outside_options",
            field,
            f"'{given}' is not one of the options. Use one of {labels}.",
        )
    return label


def _pieces(given: Given, options: Sequence[Option]) -> list[str]:
    """`A, C` and `AC` are two labels."""
    if not isinstance(given, str):
        return list(given.values() if isinstance(given, dict) else given)
    if find_label(given, options):
        return [given]
    pieces = re.split(r" ?(?:[,、;&+]| and |と) ?| ", plain(given))
    for split in (pieces, list(plain(given))):
        if all(
            piece in [WILDCARD, *(option.label for option in options)]
            for piece in split
        ):
            return split
    return [given]


def _format(fields: ItemFields) -> Format:
    if fields.format:
        return fields.format
    if fields.points or fields.reference:
        return "drawing"
    if fields.slots:
        return "slots"
    judged = bool(fields.conditions or fields.examples or fields.model_answer)
    if fields.options is None and fields.labels is None:
        return (
            "written" if judged or (fields.is_draft and not fields.answer) else "short"
        )
    if judged:
        return "choice+reason"
    several = (
        len(
            _pieces(
                fields.answer or "", _options(fields.options, fields.labels, "options")
            )
        )
        > 1
    )
    return "slots" if several else "choice"


def _slot_labels(given: Given, slots: Sequence[Slot], field: str) -> tuple[str, ...]:
    if isinstance(given, dict):
        if set(given) != {slot.name for slot in slots}:
            raise Defect(
                "key",
                field,
                f"name each slot once: {some([slot.name for slot in slots])}.",
            )
        given = [given[slot.name] for slot in slots]
    pieces = _pieces(given, [option for slot in slots for option in slot.options])
    if len(pieces) != len(slots):
        raise Defect("key", field, f"give {len(slots)} labels, one for each slot.")
    return tuple(
        piece
        if piece == WILDCARD and field != "answer"
        else _label(piece, slot.options, field)
        for piece, slot in zip(pieces, slots, strict=True)
    )


def _slots(fields: ItemFields, answer: Given) -> Slots:
    if fields.slots:
        slots = [
            Slot(
                name=name,
                options=_options(given, None, "slots")
                if isinstance(given, dict)
                else _options(None, given, "slots"),
            )
            for name, given in fields.slots.items()
        ]
    else:
        options = _options(fields.options, fields.labels, "options")
        slots = [
            Slot(name=f"#{n + 1}", options=options)
            for n in range(len(_pieces(answer, options)))
        ]
    key = _slot_labels(answer, slots, "answer")
    ordered = fields.ordered and bool(fields.slots)
    if not ordered and len(set(key)) < len(key):
        raise Defect(
            "key",
            "answer",
            "an unordered answer cannot hold a label twice. Remove one.",
        )
    return Slots(
        format="slots",
        slots=tuple(slots),
        key=key,
        ordered=ordered,
        pick_any=not fields.slots,
    )


def _short(fields: ItemFields, answer: Given) -> Short:
    if isinstance(answer, dict):
        answer = ", ".join(f"{name} = {value}" for name, value in answer.items())
    if isinstance(answer, list):
        raise Defect(
            "key",
            "answer",
            "give one answer here, and other accepted forms under 'accept'.",
        )
    kind = fields.kind or infer_kind(answer)
    for field, forms in (
        ("answer", [answer]),
        ("accept", fields.accept),
        ("refer", fields.refer),
    ):
        for form in forms:
            if not parses_as(kind if field == "answer" else "text", form):
                raise Defect(
                    "key",
                    field,
                    f"'{form}' cannot be read as the kind '{kind}'. Rewrite it, or set 'kind'.",
                )
    if fields.blanks and fields.blank not in fields.blanks:
        raise Defect(
            "key", "blanks", "'blank' must name the one of these that is marked."
        )
    return Short(
        format="short",
        kind=kind,
        key=answer,
        accept=tuple(fields.accept),
        refer=tuple(fields.refer),
        tolerance=fields.tolerance,
        match_case=kind == "text"
        and (case_matters(answer) if fields.match_case is None else fields.match_case),
        blank=fields.blank,
        blanks=tuple(fields.blanks),
    )


def _written(fields: ItemFields, with_choice: bool) -> Written:
    options = _options(fields.options, fields.labels, "options") if with_choice else ()
    key = (
        [_label(piece, options) for piece in _pieces(fields.answer or [], options)]
        if with_choice
        else []
    )
    model_answer = fields.model_answer
    if not with_choice and fields.answer is not None:
        if model_answer or not isinstance(fields.answer, str):
            raise Defect(
                "key",
                "answer",
                "give one model answer, and any others under 'examples'.",
            )
        model_answer = fields.answer
    if not (model_answer or fields.conditions or fields.types or fields.is_draft):
        raise Defect(
            "key",
            "conditions",
            "a judge needs 'conditions', a 'model_answer' or 'types'. Add one.",
        )
    if fields.types and not any(kind.correct for kind in fields.types):
        raise Defect(
            "key_against_types",
            "types",
            "no answer type earns the mark. Set 'correct: true' on one.",
        )
    return Written(
        format="choice+reason" if with_choice else "written",
        model_answer=model_answer,
        conditions=fields.conditions,
        examples=tuple(
            Example(text=e.text, correct=e.correct, type_id=e.type)
            for e in fields.examples
        ),
        options=options,
        key=tuple(key),
    )


def _drawing(fields: ItemFields, reference: Figure | None) -> Drawing:
    if not fields.points:
        raise Defect(
            "points", "points", "a drawing question needs scoring points. Add some."
        )
    weights = [point.weight for point in fields.points if point.weight is not None]
    if not weights:
        weights = [1 / len(fields.points)] * len(fields.points)
    if len(weights) < len(fields.points) or round(sum(weights), 4) != 1:
        raise Defect(
            "weights_sum",
            "points",
            f"the weights add up to {sum(weights):g}. Give every point a weight so that they add up to 1, "
            "or give none for equal weights.",
        )
    points = (
        Point(question=p.question, weight=w)
        for p, w in zip(fields.points, weights, strict=True)
    )
    return Drawing(format="drawing", points=tuple(points), reference=reference)


def build_scheme(fields: ItemFields, reference: Figure | None) -> Scheme:
    form = _format(fields)
    for field in sorted(
        (fields.model_fields_set & set().union(*_USES.values())) - _USES[form]
    ):
        raise Defect(
            "field",
            field,
            f"a {form} question has no use for this. Remove it, or set 'format'.",
        )
    if form == "drawing":
        return _drawing(fields, reference)
    if form in ("written", "choice+reason"):
        return _written(fields, with_choice=form == "choice+reason")
    if not fields.answer and fields.is_draft and form != "short" and not fields.slots:
        options = _options(fields.options, fields.labels, "options")
        if form == "choice":
            return Choice(format="choice", options=options, key=())
        return Slots(
            format="slots",
            slots=(Slot(name="#1", options=options),),
            key=(),
            ordered=False,
            pick_any=True,
        )
    if not fields.answer:
        raise Defect("key", "answer", "the answer is missing. Add it.")
    if form == "short":
        return _short(fields, fields.answer)
    if form == "slots":
        return _slots(fields, fields.answer)
    options = _options(fields.options, fields.labels, "options")
    if len(pieces := _pieces(fields.answer, options)) > 1:
        raise Defect(
            "key",
            "answer",
            "a choice has one answer. List others that earn the mark under 'accept'.",
        )
    return Choice(
        format="choice",
        options=options,
        key=tuple(_label(x, options) for x in pieces + fields.accept),
    )


def _types_from_percent(fields: ItemFields, scheme: Choice) -> list[TypeFields]:
    """One type for each option, numbered from 1, with 0 for no answer and 99 for any other."""
    if fields.types:
        raise Defect(
            "field",
            "percent",
            "give the students' shares here or under 'types', not both.",
        )
    shares = {
        name
        if name in ("blank", "other")
        else _label(name, scheme.options, "percent"): share
        for name, share in fields.percent.items()
    }
    return [
        *(
            TypeFields(
                id=n,
                text=o.label,
                answers=[o.label],
                correct=o.label in scheme.key,
                percent=shares.get(o.label),
            )
            for n, o in enumerate(scheme.options, 1)
        ),
        TypeFields(
            id=99, text="any other answer", role="other", percent=shares.get("other")
        ),
        TypeFields(id=0, text="no answer", role="blank", percent=shares.get("blank")),
    ]


def build_types(fields: ItemFields, scheme: Scheme) -> tuple[AnswerType, ...]:
    def form(given: Given) -> str:
        if isinstance(scheme, Slots):
            return ",".join(_slot_labels(given, scheme.slots, "types"))
        if isinstance(scheme, Choice) and isinstance(given, str):
            return _label(given, scheme.options, "types")
        if (
            isinstance(scheme, Short)
            and isinstance(given, str)
            and parses_as(scheme.kind, given)
        ):
            return given
        raise Defect(
            "types",
            "types",
            f"'{given}' is not an answer that this question can be given. Rewrite it.",
        )

    listed = (
        _types_from_percent(fields, scheme)
        if fields.percent and isinstance(scheme, Choice)
        else fields.types
    )
    if len({kind.id for kind in listed}) < len(listed):
        raise Defect(
            "types", "types", "two answer types have the same id. Renumber one."
        )
    return tuple(
        AnswerType(
            id=kind.id,
            text=kind.text,
            correct=kind.correct,
            role=kind.role,
            answers=tuple(map(form, kind.answers)),
            share=None if kind.percent is None else round(kind.percent / 100, 12),
        )
        for kind in listed
    )
