"""Drawing questions, drafted by a model from a folder of pictures."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from markscheme import images
from markscheme.authoring.drafts import Draft, Drafts, Fields
from markscheme.authoring.model_calls import BuildModels, ModelCalls
from markscheme.errors import InputError
from markscheme.exams.figures import as_words
from markscheme.marking.judges.inquiries import json_object
from markscheme.schema.base import storable
from markscheme.schema.calls import Picture
from markscheme.schema.exam import Drawing, Figure, Item, Point

FEWEST_POINTS, MOST_POINTS = 3, 15
_TEXT = {"type": "string"}
_TESTS = {
    "text_amount": "amount of text",
    "subject_density": "subject density",
    "complexity": "complexity",
}
_LEVELS = ("easy", "medium", "hard")

_FILTER = """Could this picture be the model answer to an exam question that asks for a drawing? Judge three things.
- text_amount: it is a figure with labels at most, and not mainly a block of text, a formula or a page.
- subject_density: drawing it takes knowledge of a school or university subject. Photographs and decoration do not.
- complexity: it is more than a trivial shape, and a student could still draw it from a description.
Reply with one JSON object in this shape:
{"text_amount": {"reason": "...", "ok": <true or false>}, "subject_density": {...}, "complexity": {...}}"""
_FILTER_SCHEMA = json_object(
    **dict.fromkeys(_TESTS, json_object(reason=_TEXT, ok={"type": "boolean"}))
)

_DRAFT = f"""This picture is the model answer to an exam question that asks for a drawing. Write that question.
- prompt: what the candidate is told. They will not see the picture, so give every name and value that it depends on,
  and leave out what a student of the subject should know or work out.
- scoring_points: {FEWEST_POINTS} to {MOST_POINTS} yes-or-no questions about a candidate's drawing, each on one visible thing
  that the prompt requires and this picture shows. Give each a weight, so that they add up to 1.
- taxonomy: its topic, as a path like Subject/Field/Topic.@TOPICS@
- image_type: such as diagram, plot, map or structure. difficulty: easy, medium or hard.
Reply with one JSON object in this shape:
{{"prompt": "...", "scoring_points": [{{"question": "...", "weight": <number>}}], "taxonomy": "...",
 "image_type": "...", "difficulty": "..."}}"""
_DRAFT_SCHEMA = json_object(
    prompt=_TEXT,
    scoring_points={
        "type": "array",
        "items": json_object(question=_TEXT, weight={"type": "number"}),
    },
    taxonomy=_TEXT,
    image_type=_TEXT,
    difficulty={"type": "string", "enum": list(_LEVELS)},
)


def _words(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("a text is empty")
    return storable(value).strip()


def _objections(fields: dict[str, Any]) -> list[str]:
    if not all(isinstance(fields[name]["ok"], bool) for name in _TESTS):
        raise ValueError("ok must be true or false")
    return [
        f"{title}: {_words(fields[name]['reason'])}"
        for name, title in _TESTS.items()
        if not fields[name]["ok"]
    ]


def _drafted(fields: dict[str, Any]) -> tuple[Fields, bool]:
    """Also whether the weights had to be scaled."""
    points = fields["scoring_points"]
    if not FEWEST_POINTS <= len(points) <= MOST_POINTS:
        raise ValueError(f"it has {len(points)} scoring points")
    given = [
        float(point["weight"] if "weight" in point else point["score"])
        for point in points
    ]
    if (
        not all(0 < weight < math.inf for weight in given)
        or _words(fields["difficulty"]).casefold() not in _LEVELS
    ):
        raise ValueError("a weight or the difficulty is out of range")
    weights = [round(weight / sum(given), 4) for weight in given]
    weights[weights.index(max(weights))] = round(max(weights) + 1 - sum(weights), 4)
    taxonomy = "/".join(
        filter(None, (level.strip() for level in _words(fields["taxonomy"]).split("/")))
    )
    item = {
        "subject": taxonomy.partition("/")[0],
        "question": as_words(_words(fields["prompt"])),
        "points": [
            {"question": _words(p["question"]), "weight": w}
            for p, w in zip(points, weights, strict=True)
        ],
        "taxonomy": taxonomy,
        "image_type": _words(fields["image_type"]),
        "difficulty": _words(fields["difficulty"]).casefold(),
    }
    return item, abs(sum(given) - 1) > 0.005


def _candidates(folder: Path, drafts: Drafts) -> dict[str, Path]:
    """By their names in the folder. Of near-duplicates, the one with the most pixels stays."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.casefold() in images.EXTENSIONS
    ]
    seen = []
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if "/." in f"/{name}" or path.resolve().is_relative_to(drafts.folder.resolve()):
            continue
        try:
            data = images.read_file(path)
            seen.append(
                (
                    -math.prod(images.size(data)),
                    name,
                    images.likeness(data),
                    images.content_name(data),
                )
            )
        except images.BadImage as error:
            drafts.notes.append(f"{name} is left out: it {error}.")
    if not seen:
        raise InputError(
            f"{folder} holds no Markdown and no readable image. Give a folder that does, or a file."
        )
    seen.sort()
    contents = [content for *_, content in seen]
    same = [
        (first, later)
        for later, content in enumerate(contents)
        if (first := contents.index(content)) < later
    ]
    twins: dict[int, int] = {}
    for first, later in [
        *same,
        *images.look_alike([likeness for _, _, likeness, _ in seen]),
    ]:
        if first not in twins:
            twins.setdefault(later, first)
    drafts.notes += [
        f"{seen[later][1]} is left out: it is a near-duplicate of {seen[first][1]}."
        for later, first in twins.items()
    ]
    return {
        name: folder / name
        for name in sorted(
            name for n, (_, name, _, _) in enumerate(seen) if n not in twins
        )
    }


def draft_diagrams(
    folder: Path,
    topics: Sequence[str],
    models: BuildModels,
    drafts: Drafts,
    prefix: str,
) -> list[Draft]:
    candidates = _candidates(folder, drafts)
    listed = (
        "\n  Choose one of these, if one fits:\n  " + "\n  ".join(topics)
        if topics
        else ""
    )
    made: dict[str, Draft] = {}
    done: dict[str, str | None] = {}

    async def draft(name: str, calls: ModelCalls) -> None:
        data = images.read_file(candidates[name])
        if images.needs_its_transparency(data):
            data = images.encode(images.view(data)).data
        stored = calls.picture(data)
        shown = Picture(image=stored, recipe="judge")
        if objections := await calls.fields(
            _FILTER_SCHEMA, _objections, _FILTER, shown
        ):
            done[name] = f"{name} is left out, for its " + " ".join(objections)
            return
        fields, scaled = await calls.fields(
            _DRAFT_SCHEMA, _drafted, _DRAFT.replace("@TOPICS@", listed), shown
        )
        stem = name.rpartition(".")[0]
        suffix = (
            candidates[name].suffix if stored.endswith(".img") else Path(stored).suffix
        )
        reference = drafts.add_file(
            f"references/{stem.replace('/', '-')}{suffix}", data
        )
        review = {"drafted_by": models.model.spec, "source": name, "crops": [reference]}
        made[name] = result = Draft(
            (),
            {
                "id": prefix + stem.replace("/", "-"),
                **fields,
                "reference": reference,
                "review": review,
            },
        )
        if scaled:
            result.flag("The model's weights did not add up to 1, and were scaled.")
        if topics and not any(
            f"{topic}/".startswith(f"{fields['taxonomy']}/") for topic in topics
        ):
            result.flag("Its topic is not in the taxonomy.")
        result.flag(unchecked := "No judge has checked the reference against it yet.")
        scheme = Drawing(
            format="drawing",
            points=tuple(Point(**p) for p in fields["points"]),
            reference=Figure(path=reference, image=stored),
        )
        mark = await calls.mark(
            Item(id=result.fields["id"], prompt=(fields["question"],), scheme=scheme),
            stored,
        )
        result.review["flags"].remove(unchecked)
        for number, (met, why) in enumerate(
            zip(mark.points or (), mark.point_reasons, strict=False), 1
        ):
            if not met:
                result.flag(f"The reference itself fails point {number}. {why}".strip())
        done[name] = None

    models.do({name: partial(draft, name) for name in candidates})
    drafts.notes += [
        note
        for name in candidates
        if (note := done.get(name, f"{name} is not finished."))
    ]
    drafts.finished = len(done) == len(candidates)
    return [made[name] for name in candidates if name in made]
