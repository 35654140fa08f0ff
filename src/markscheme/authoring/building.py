"""From any source to drafts in an exam's folder."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markscheme import images
from markscheme.authoring import taxonomy
from markscheme.authoring.diagrams import draft_diagrams
from markscheme.authoring.drafts import Draft, Drafts
from markscheme.authoring.folder import WORKINGS, ExamFolder, status_of
from markscheme.authoring.joining import KEY_FIELDS, join
from markscheme.authoring.keys import read_keys
from markscheme.authoring.markdown import read_booklet
from markscheme.authoring.model_calls import BuildModels
from markscheme.authoring.transcribing import transcribe
from markscheme.errors import InputError, count, some
from markscheme.exams.catalog import exam_files, load_exam, open_exam
from markscheme.exams.defects import item_defects
from markscheme.exams.figures import REFERENCE, Folder, path_in
from markscheme.exams.genexam.layout import write_layout
from markscheme.exams.sheet import sheet_items
from markscheme.files.writing import replacing, replacing_bytes
from markscheme.files.yamlfile import as_read
from markscheme.notation.numbering import number_of
from markscheme.runner.options import CallOptions
from markscheme.schema.results import Built

_MARKDOWN, _SHEETS = (".md", ".markdown"), (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class BuildOptions:
    source: Path
    to: Path
    key: Path | None
    subject: str | None
    taxonomy: Path | None
    language: str | None
    model: str | None
    model_options: Mapping[str, Any]
    call_options: CallOptions

    @property
    def prefix(self) -> str:
        return f"{self.subject}/" if self.subject else ""

    def models(self, needed_for: str = "") -> BuildModels | None:
        if self.model is None and (
            needed_for or self.model_options or self.call_options.judges
        ):
            raise InputError(
                f"{needed_for or 'A --judge or a --model-option'} needs a --model, such as openai/NAME."
            )
        return (
            BuildModels(self.model, self.model_options, self.call_options, self.to)
            if self.model
            else None
        )


def _booklets(options: BuildOptions, drafts: Drafts) -> list[Path]:
    """One from each folder, since a second there is most often another version of the first."""
    if options.source.is_file():
        return [options.source] if options.source.suffix.casefold() in _MARKDOWN else []
    found: dict[Path, Path] = {}
    for path in sorted(options.source.rglob("*")):
        wanted = (
            path.suffix.casefold() in _MARKDOWN
            and not path.name.casefold().startswith(("readme", "license", "."))
        )
        if (
            wanted
            and not path.resolve().is_relative_to(options.to.resolve())
            and found.setdefault(path.parent, path) != path
        ):
            drafts.notes.append(
                f"{path.name} is left out, since {found[path.parent].name} is beside it. Build it by name."
            )
    return list(found.values())


def _from_markdown(options: BuildOptions, booklets: list[Path], drafts: Drafts) -> None:
    for path in booklets:
        subject = (
            options.subject
            if len(booklets) == 1
            else re.split(r"[_\s]", path.parent.name)[-1].casefold()
        )
        made = read_booklet(path, drafts, f"{subject}/" if subject else "")
        for draft in made:
            draft.fields |= {"subject": subject} if subject else {}
        beside = list(path.parent.glob("*.json"))
        key = options.key or (beside[0] if len(beside) == 1 else None)
        keys = [
            each
            for each in (read_keys(key) if key else ())
            if len(booklets) == 1
            or not options.key
            or each.name.casefold().startswith(f"{subject}/")
        ]
        if options.key and len(booklets) > 1 and not keys:
            raise InputError(
                f"{options.key} has no id that starts with '{subject}/'. Build one booklet at a time with its key."
            )
        drafts.items += join(made, keys, drafts.notes)


def _from_sheet(options: BuildOptions, drafts: Drafts) -> None:
    load_exam(options.source)
    items, place = sheet_items(options.source)
    folder, made = Folder(options.source.parent, {}), []

    def copied(given: str) -> str:
        path = folder.root / folder.figure(given, "").path
        return drafts.add_file(f"figures/{path.name}", images.read_file(path))

    def relinked(markdown: str) -> str:
        return REFERENCE.sub(lambda found: f"![]({copied(path_in(found))})", markdown)

    for index, item in enumerate(items):
        item["images"] = list(map(copied, item.get("images", ())))
        item["question"] = relinked(item.get("question", ""))
        item |= (
            {
                "options": {
                    label: relinked(text) for label, text in item["options"].items()
                }
            }
            if "options" in item
            else {}
        )
        where = place(("items", index)).replace(
            str(options.source), options.source.name
        )
        made.append(
            Draft(
                number_of(item["id"]),
                item
                | {
                    "id": options.prefix + item["id"].strip(),
                    "review": {"source": where},
                },
            )
        )
    drafts.items = (
        join(made, read_keys(options.key), drafts.notes) if options.key else made
    )


def _from_pdf(options: BuildOptions, drafts: Drafts) -> None:
    from markscheme.authoring.pdf.booklet import read_pdf

    models, keys = options.models(), read_keys(options.key) if options.key else []
    made, passages = read_pdf(options.source, drafts, options.prefix, options.language)
    if models:
        transcribe(made, passages, drafts, models)
    drafts.items = join(made, keys, drafts.notes)


def _settle(folder: ExamFolder, drafts: Drafts, options: BuildOptions) -> None:
    """Every draft must load, so one whose key does not fit gives the key up to a flag."""
    for name, data in drafts.files.items():
        if not (folder.root / name).exists():
            replacing_bytes(folder.root / name, data)
    seen: Counter[str] = Counter()
    for draft in list(drafts.items):
        fields = draft.fields
        seen[fields["id"]] += 1
        if seen[fields["id"]] > 1:
            fields["id"] += f"~{seen[fields['id']]}"
            draft.flag("An earlier question has the same number.")
        fields |= {
            name: value
            for name, value in (
                ("subject", options.subject),
                ("language", options.language),
            )
            if value
        }
        fields["review"] = {"status": "draft", **draft.review}
        raw = {"version": "1", "groups": drafts.groups}
        try:
            item = folder.built(raw, as_read(fields))
        except InputError as error:
            given = {name: fields.pop(name) for name in KEY_FIELDS if name in fields}
            draft.flag(
                f"Its key does not fit, and is left out: {str(given.get('answer', ''))[:60]}. {error}"
            )
            drafts.notes.append(
                f"{fields['id']}: its entry in the key does not fit. {error}"
            )
            if not fields.get("question", "").strip():
                fields["question"] = "[empty]"
            item = folder.built(raw, as_read(fields))
        for _, message in item_defects(item):
            draft.flag(message)
        fields["review"] = {
            name: value for name, value in draft.review.items() if value
        }


def _summary(
    folder: ExamFolder,
    topics: list[str],
    kept: list[str],
    notes: list[str],
    finished: bool,
) -> Built:
    if not folder.file.exists():
        return Built(
            str(folder.root),
            0,
            0,
            0,
            {},
            kept,
            notes,
            dict.fromkeys(topics, 0),
            finished,
        )
    items, raw = open_exam(folder.file).items, folder.read()["items"]
    flags = {
        item["id"]: item["review"]["flags"]
        for item in raw
        if status_of(item) == "draft" and item["review"].get("flags")
    }
    paths = Counter("/".join(item.taxonomy) for item in items if item.taxonomy)
    counts = (
        len(items),
        sum(item.draft for item in items),
        sum(item.has_key for item in items),
    )
    return Built(
        str(folder.root),
        *counts,
        flags,
        kept,
        notes,
        dict.fromkeys(topics, 0) | dict(paths),
        finished,
    )


def convert(source: Path, to: Path) -> Built:
    exam = load_exam(source)
    others = write_layout(exam, to)
    items = [item for item in exam.items if item.id not in others]
    notes = [
        f"The layout cannot hold {count(len(others), 'item')}: {some(others)}."
    ] * bool(others)
    return Built(
        str(to),
        len(items),
        sum(item.draft for item in items),
        len(items),
        {},
        [],
        notes,
        {},
    )


def build_exam(options: BuildOptions) -> Built:
    source, suffix = options.source, options.source.suffix.casefold()
    if not source.exists():
        raise InputError(f"{source} does not exist. Check the path.")
    if exam_files(source) or source.name.casefold() == "exam.yaml":
        raise InputError(
            f"{source} is an exam already. Run it, review it with 'markscheme serve', or add --format genexam."
        )
    if options.to.resolve() == source.resolve():
        raise InputError("--to must be another folder than the source.")
    folder, drafts = ExamFolder(options.to), Drafts(options.to)
    folder.read()
    topics = taxonomy.read_taxonomy(options.taxonomy) if options.taxonomy else []
    if source.is_file() and suffix in taxonomy.SUFFIXES:
        topics, models = (
            taxonomy.read_taxonomy(source),
            options.models("Proposing keywords from a taxonomy"),
        )
        assert models is not None
        found = taxonomy.write_keywords(
            topics, models, target := options.to / "keywords.csv"
        )
        notes = [
            f"Keywords for {len(found)} of {count(len(topics), 'topic')} are in {target}."
        ]
        return _summary(folder, topics, [], notes, len(found) == len(topics))
    booklets = _booklets(options, drafts)
    if options.model and (booklets or suffix in _SHEETS):
        raise InputError(
            "Markdown and sheets are read with no model. Leave out --model."
        )
    if booklets:
        _from_markdown(options, booklets, drafts)
    elif source.is_dir():
        models = options.models("Drafting questions from a folder of images")
        assert models is not None
        drafts.items = draft_diagrams(source, topics, models, drafts, options.prefix)
    elif suffix in (".pdf", *_SHEETS):
        (_from_pdf if suffix == ".pdf" else _from_sheet)(options, drafts)
    else:
        raise InputError(
            f"{source} is not a PDF, Markdown, a sheet, a taxonomy or a folder. Give one of those."
        )
    _settle(folder, drafts, options)
    kept = folder.merge(drafts, source.resolve(), options.prefix)
    with replacing(options.to / WORKINGS / "notes.txt") as file:
        file.writelines(f"{note}\n" for note in drafts.notes)
    return _summary(folder, topics, kept, drafts.notes, drafts.finished)
