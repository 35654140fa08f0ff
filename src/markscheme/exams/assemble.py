"""From fields to an exam, with every defect reported by its place."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from markscheme.errors import InputError, some, suggest
from markscheme.exams.fields import (
    Defect,
    ExamFields,
    ExampleFields,
    ItemFields,
    PointFields,
    ReviewFields,
    StudentFields,
    TypeFields,
)
from markscheme.exams.figures import Folder, references
from markscheme.exams.schemes import build_scheme, build_types
from markscheme.schema.exam import (
    AnswerType,
    Choice,
    Exam,
    ExamInfo,
    Item,
    Option,
    Problem,
    Scheme,
    Slots,
    Students,
    Written,
)

Steps = tuple[int | str, ...]
Placer = Callable[[Steps], str]
"""Names the file and line of a field, given the path to it."""

_KNOWN = [
    name
    for fields in (
        ExamFields,
        ItemFields,
        TypeFields,
        ExampleFields,
        PointFields,
        ReviewFields,
        StudentFields,
    )
    for name in fields.model_fields
]


def _filled(value: Any, keep_empty: bool = False) -> Any:
    """A field left empty is a field left out."""
    if isinstance(value, list):
        return [_filled(member) for member in value]
    if isinstance(value, dict) and not keep_empty:
        return {
            name: _filled(v, name.casefold() in ("options", "slots"))
            for name, v in value.items()
            if v is not None
        }
    return value


def _explain(error: ValidationError) -> tuple[Steps, str]:
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    steps = tuple(
        step for step in first["loc"] if not re.fullmatch(r"str|.*\[.*\]", str(step))
    )
    field = next((str(step) for step in reversed(steps) if isinstance(step, str)), "")
    if first["type"] == "extra_forbidden":
        return (
            steps,
            f"'{field}' is not a field here.{suggest(field, set(_KNOWN) - {field}) or ' Remove it.'}",
        )
    if first["type"] == "missing":
        return steps, f"'{field}' is missing. Add it."
    if first["type"] == "model_type":
        return steps, "expected fields of the form 'name: value' here."
    quote = " Put quotes round text that holds ': ' or starts with '[' or '{'." * (
        first["type"] == "string_type"
    )
    return steps, f"{field}: {first['msg'].removeprefix('Value error, ')}.{quote}"


def exam_fields(raw: Any, place: Placer) -> ExamFields:
    try:
        fields = ExamFields.model_validate(_filled(raw))
    except ValidationError as error:
        steps, message = _explain(error)
        raise InputError(f"{place(steps)}: {message}") from None
    if any(degrees % 90 for degrees in fields.rotate.values()):
        raise InputError(f"{place(('rotate',))}: rotate by 90, 180 or 270 degrees.")
    if fields.judge_prompt is not None and (why := template_fault(fields.judge_prompt)):
        raise InputError(f"{place(('judge_prompt',))}: judge_prompt {why}.")
    return fields


def template_fault(template: str) -> str | None:
    """Only the two plain fields are allowed, so that filling the template can reach nothing else."""
    from string import Formatter

    try:
        used = {
            (name, spec, how)
            for _, name, spec, how in Formatter().parse(template)
            if name is not None
        }
    except ValueError:
        used = set()
    if used == {("prompt", "", None), ("scoring_points", "", None)}:
        return None
    return "must hold {prompt} and {scoring_points}, with every other brace doubled"


def _printed(scheme: Scheme) -> Iterator[str]:
    def line(option: Option) -> str:
        return f"{option.label}{'.' if option.label.isascii() else ''} {option.text}"

    if isinstance(scheme, Choice | Written):
        yield "\n".join(line(option) for option in scheme.options if option.text)
    elif isinstance(scheme, Slots):
        shared = len({slot.options for slot in scheme.slots}) == 1
        for slot in scheme.slots[: 1 if shared else None]:
            lines = [line(option) for option in slot.options if option.text]
            yield "\n".join([f"{slot.name}:"] * bool(lines and not shared) + lines)


def shares_total(types: tuple[AnswerType, ...]) -> float | None:
    """The sum of the students' shares in percent, where it is further from 100 than rounding explains."""
    shares = [round(kind.share * 100, 6) for kind in types if kind.share is not None]
    total = round(sum(shares), 6)
    slack = len(types) * (0.5 if all(share == int(share) for share in shares) else 0.05)
    # Without rows for blank and other answers, a shortfall is just those students.
    whole = any(
        kind.role in ("blank", "other") and kind.share is not None for kind in types
    )
    return (
        total
        if shares and (total - 100 if not whole else abs(total - 100)) >= slack - 1e-9
        else None
    )


def _item(fields: ItemFields, exam: ExamFields, folder: Folder, language: str) -> Item:
    if exam.groups and fields.group and fields.group not in exam.groups:
        raise Defect(
            "group",
            "group",
            f"'{fields.group}' is not under 'groups'.{suggest(fields.group, exam.groups)}",
        )
    if not (fields.question or fields.images or exam.groups.get(fields.group or "")):
        raise Defect(
            "question", "question", "the question is empty. Write it, or give an image."
        )
    reference = (
        folder.figure(fields.reference, "reference") if fields.reference else None
    )
    scheme = build_scheme(fields, reference)
    types = build_types(fields, scheme)
    options = (
        "\n\n".join(filter(None, _printed(scheme))) if fields.print_options else ""
    )
    prompt = (
        *folder.split(
            f"{exam.groups.get(fields.group or '', '')}\n\n{fields.question}",
            "question",
        ),
        *(folder.figure(path, "images") for path in fields.images),
        *folder.split(options, "options"),
    )
    credited = [kind.share for kind in types if kind.correct and kind.share is not None]
    rate = (
        fields.percent_correct / 100
        if fields.percent_correct is not None
        else sum(credited)
        if credited
        else None
    )
    return Item(
        id=fields.id,
        prompt=prompt,
        scheme=scheme,
        language=fields.language or language,
        instruction=fields.instruction,
        types=types,
        subject=fields.subject or None,
        group=fields.group or None,
        difficulty=fields.difficulty or None,
        image_type=fields.image_type or None,
        taxonomy=tuple(
            level.strip()
            for level in (fields.taxonomy or "").split("/")
            if level.strip()
        ),
        student_correct_rate=None if rate is None else round(min(rate, 1), 12),
        shares_unreliable=fields.shares_unreliable or shares_total(types) is not None,
        draft=fields.is_draft,
    )


def _grouped_by_figure(items: list[Item]) -> list[Item]:
    """Items with no group that show the same picture share material all the same."""
    uses = Counter(
        image for item in items for image in {figure.image for figure in item.figures}
    )
    groups = {
        figure.image: item.group
        for item in items
        if item.group
        for figure in item.figures
    }
    result = []
    for item in items:
        shared = [
            figure for figure in item.figures if figure.image and uses[figure.image] > 1
        ]
        if shared and not item.group:
            group = next(
                (groups[f.image] for f in shared if f.image in groups), shared[0].path
            )
            groups.update(
                {figure.image: group for figure in shared if figure.image not in groups}
            )
            item = item.model_copy(update={"group": group})
        result.append(item)
    return result


def _ability_sd(
    fields: ExamFields, items: Collection[Item], place: Placer
) -> dict[str, float]:
    found = {}
    for subject, total_sd in fields.students.total_sd.items():
        from markscheme.stats.standing import ability_sd

        where = f"{place(('students', 'total_sd', subject))}: total_sd"
        rates = [
            item.student_correct_rate
            for item in items
            if (item.subject or "all") == subject
        ]
        known = [rate for rate in rates if rate is not None]
        if not known or len(known) < len(rates):
            raise InputError(
                f"{where}: '{subject}' must be a subject whose items all have student rates, or 'all' if there are no subjects."
            )
        if (sd := ability_sd(known, total_sd)) is None:
            raise InputError(
                f"{where}: no cohort with these {len(known)} item rates has totals with an SD of {total_sd:g}. "
                "Give it in marks, one for each item."
            )
        found[subject] = sd
    return found


def assemble(
    fields: ExamFields, root: Path, place: Placer, source: Path | None = None
) -> Exam:
    """An item that cannot be built is left out, and stands among the problems as a blocking one.

    `source` is the user's own file. A release has none, and its copy may lack images that a run does not need.
    """
    folder = Folder(root, fields.rotate)
    items: dict[str, Item] = {}
    problems, rejected = [], set()
    kept: set[str] = set()

    def block(index: int, kind: str, steps: Steps, message: str) -> None:
        raw = fields.items[index]
        name = (
            raw["id"]
            if isinstance(raw, dict) and isinstance(raw.get("id"), str)
            else None
        )
        where = place(("items", index, *steps)) + (f" (item {name})" if name else "")
        problems.append(
            Problem(id=name, kind=kind, message=f"{where}: {message}", blocking=True)
        )

    for index, raw in enumerate(fields.items):
        try:
            given = ItemFields.model_validate(raw)
            kept.update(given.review.crops if given.review else ())
            if given.review and given.review.status == "rejected":
                kept.update(
                    [*references(given.question), *given.images, given.reference or ""]
                )
                rejected.add(given.id)
                continue
            japanese = re.search(
                "[ぁ-んァ-ン]{2}",
                given.question + fields.groups.get(given.group or "", ""),
            )
            item = _item(
                given, fields, folder, fields.language or ("ja" if japanese else "en")
            )
        except ValidationError as error:
            block(index, "field", *_explain(error))
            continue
        except Defect as defect:
            block(index, defect.kind, (defect.field,), f"{defect.field}: {defect}")
            continue
        if items.setdefault(item.id, item) is not item:
            block(
                index,
                "repeated_id",
                ("id",),
                "an earlier item has the same id. Give each its own.",
            )
        for figure in item.all_figures:
            if figure.image is None and source:
                block(
                    index,
                    "image_missing",
                    (),
                    f"the image {figure.path} {folder.trouble[figure.path]}. Mend the path or the file.",
                )
    for name, ids in fields.subsets.items():
        if not problems and (
            unknown := [
                given for given in ids if given not in items and given not in rejected
            ]
        ):
            message = f"{place(('subsets', name))}: the subset '{name}' names unknown ids ({some(unknown)}). Remove them."
            problems.append(
                Problem(
                    id=None, kind="subset", message=message, blocking=source is not None
                )
            )
    info = ExamInfo(
        name=fields.name or root.resolve().name,
        title=fields.title,
        credit=fields.credit,
        size=len(items),
        students=Students(
            **fields.students.model_dump(),
            ability_sd={} if problems else _ability_sd(fields, items.values(), place),
        ),
        judge_prompt=fields.judge_prompt,
        judge_prompt_name="exam" if fields.judge_prompt else "markscheme",
    )
    return Exam(
        info=info,
        root=folder.root,
        source=source and source.resolve(),
        items=tuple(_grouped_by_figure(list(items.values()))),
        subsets={name: tuple(ids) for name, ids in fields.subsets.items()},
        kept_images=frozenset(kept),
        problems=tuple(problems),
    )
