"""A vision model's reading of the page crops, set against the text that was read without it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial

from markscheme.authoring.drafts import Draft, Drafts
from markscheme.authoring.model_calls import BuildModels, ModelCalls
from markscheme.authoring.options import find_options
from markscheme.errors import some
from markscheme.exams.figures import REFERENCE, references
from markscheme.notation.numbering import label_at
from markscheme.notation.plain import plain
from markscheme.schema.calls import Picture

_ASK = """Transcribe this part of an exam paper to Markdown, word for word and in its own language.
Write mathematics in LaTeX between $ signs, tables as Markdown tables, and each option on a line of its own after its
label. Leave out the question's number, and do not describe figures. Do not answer it. Reply with the text alone."""


def _cleaned(reply: str) -> str:
    fenced = re.fullmatch(r"```\w*\n(.*)\n```", reply, re.S)
    return REFERENCE.sub("", fenced[1] if fenced else reply).strip()


def differences(layer: str, model: str) -> list[str]:
    def words(text: str) -> list[str]:
        lines = REFERENCE.sub("", text).split("\n")
        if options := find_options(lines):
            lines[options.first : options.last + 1] = options.texts.values()
        text = "\n".join(
            re.sub(r"\||-{3,}", " ", line)
            if line.startswith("|") and line.count("|") > 2
            else line
            for line in lines
        )
        text = plain(
            re.sub(r"<rt>.*?</rt>|</?\w+>", lambda tag: "^" * (tag[0] == "<sup>"), text)
        )
        return re.findall(r"[A-Za-z]{3,}|\d+(?:\.\d+)?|[^\s*_{}.,、。]", text)[:3000]

    ours, theirs = words(layer), words(model)
    changes = [
        change
        for change in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        if change[0] != "equal"
    ]
    return [
        f"'{' '.join(ours[a:b])[:30]}' as '{' '.join(theirs[c:d])[:30]}'"
        for _, a, b, c, d in changes
    ]


def _shown(crops: Sequence[str]) -> str:
    return " ".join(f"![]({crop})" for crop in crops)


def _with_figures(text: str, before: str) -> str:
    """Crops stay too, where nothing has confirmed the model's reading."""
    return "\n\n".join([text, *(f"![]({path})" for path in references(before))])


def transcribe(
    items: Sequence[Draft],
    passages: dict[str, tuple[list[str], str]],
    drafts: Drafts,
    models: BuildModels,
) -> None:
    """`passages` has each shared passage's crops and text."""
    sources = {
        draft.fields["id"]: (
            [
                c
                for c in draft.review["crops"]
                if not any(c in p for p, _ in passages.values())
            ],
            draft.review["text"],
        )
        for draft in items
    }
    sources |= {f"passage {name}": source for name, source in passages.items()}
    read: dict[str, str] = {}

    async def ask(name: str, calls: ModelCalls) -> None:
        pictures = [
            Picture(image=calls.picture(drafts.files[crop]))
            for crop in sources[name][0]
        ]
        read[name] = _cleaned(await calls.text(_ASK, *pictures))

    models.do({name: partial(ask, name) for name in sources})
    drafts.finished = len(read) == len(sources)
    for name in passages:
        if text := read.get(f"passage {name}"):
            crops, layer = passages[name]
            drafts.groups[name] = _with_figures(
                text, _shown(crops) if differences(layer, text) else drafts.groups[name]
            )
    for draft in items:
        fields = draft.fields
        differs = False
        for name in (fields["id"], f"passage {fields.get('group')}"):
            if name in sources and not read.get(name):
                draft.flag("The model has not transcribed it.")
            elif name in sources and (
                changes := differences(sources[name][1], read[name])
            ):
                draft.flag(
                    f"The model's reading differs from the page's text: {some(changes, 8)}."
                )
                differs |= name == fields["id"]
        if not (text := read.get(fields["id"])):
            continue
        draft.review["drafted_by"] = models.model.spec
        labels, lines = draft.labels, text.split("\n")
        options = find_options(lines)
        fields.pop("options", None)
        fields |= {"labels": labels} if labels else {}
        if (
            options
            and list(options.texts) == (labels or list(options.texts))
            and all(label_at(x) for x in lines[options.first :] if x.strip())
        ):
            fields.pop("labels", None)
            fields["options"], text = (
                options.texts,
                "\n".join(lines[: options.first]).strip(),
            )
        elif labels and not references(fields["question"]):
            draft.flag(
                "The model's options do not match the page's, so the page is shown too."
            )
            fields["question"] = _shown(sources[fields["id"]][0])
        shown = _shown(sources[fields["id"]][0]) if differs else fields["question"]
        fields["question"] = _with_figures(text, shown)
