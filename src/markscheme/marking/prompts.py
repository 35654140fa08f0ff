"""What a candidate is shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from markscheme.notation import values
from markscheme.notation.plain import plain
from markscheme.schema.calls import Picture, Request
from markscheme.schema.exam import Choice, Drawing, Figure, Item, Short, Slots, Written


@dataclass(frozen=True)
class Wording:
    finish: str
    answer: str
    label: str
    labels: str
    all_labels: str
    short: str
    write: str
    choose_and_explain: str
    no_figure: str
    svg: str


LANGUAGES = {
    "en": Wording(
        finish="End your reply with one line in this form:",
        answer="Answer: ",
        label="<one of {}>",
        labels="<{count} of {labels}, separated by commas>",
        all_labels="<all that apply of {}, separated by commas>",
        short="<your answer only>",
        write="Write your answer as you would on the answer sheet.",
        choose_and_explain="Give your choice ({}), then your reason.",
        no_figure="[figure not shown]",
        svg="Draw your answer by writing one complete SVG image with a viewBox. Write labels in <text> elements. "
        "Use no scripts, embedded HTML or outside files.",
    ),
    "ja": Wording(
        finish="最後の行に、次の形式で解答を書きなさい。",
        answer="答え：",
        label="<{} から1つ>",
        labels="<{labels} から{count}つを「、」で区切って>",
        all_labels="<{} から当てはまるものすべてを「、」で区切って>",
        short="<解答のみ>",
        write="解答用紙に書くとおりに、解答を書きなさい。",
        choose_and_explain="選んだ記号（{}）を書き、続けてその理由を書きなさい。",
        no_figure="［図は省略］",
        svg="解答の図を、viewBox のある一つの完全な SVG として書きなさい。文字は <text> 要素で書き、"
        "スクリプト、HTML、外部のファイルは使わないこと。",
    ),
}


def _instruction(item: Item, words: Wording) -> str:
    scheme = item.scheme
    if item.instruction is not None or isinstance(scheme, Drawing):
        return item.instruction or ""
    if isinstance(scheme, Written):
        labels = ", ".join(option.label for option in scheme.options)
        return words.choose_and_explain.format(labels) if labels else words.write
    if isinstance(scheme, Choice):
        form = words.label.format(", ".join(option.label for option in scheme.options))
    elif isinstance(scheme, Slots):
        offered = [
            ", ".join(option.label for option in slot.options) for slot in scheme.slots
        ]
        if scheme.pick_any:
            form = words.all_labels.format(offered[0])
        elif not scheme.ordered and len(set(offered)) == 1:
            form = words.labels.format(count=len(offered), labels=offered[0])
        else:
            pairs = zip(scheme.slots, offered, strict=True)
            form = ", ".join(
                f"{slot.name}: {words.label.format(labels)}" for slot, labels in pairs
            )
    else:
        form = _short_form(scheme) or words.short
    return f"{words.finish}\n{words.answer}{form}"


def _short_form(scheme: Short) -> str:
    names = values.values(plain(scheme.key)) or {}
    if scheme.kind == "values":
        return ", ".join(f"{name} = …" for name in names)
    return f"({', '.join('…' for _ in names)})" if scheme.kind == "tuple" else ""


def joined(parts: Iterable[str | Figure | Picture]) -> tuple[str | Picture, ...]:
    """Neighbouring texts as one, and figures as pictures."""
    result: list[str | Picture] = []
    for part in parts:
        if isinstance(part, Figure):
            assert part.image is not None, (
                "a run refuses items whose figures are absent"
            )
            result.append(Picture(image=part.image, rotate=part.rotate))
        elif isinstance(part, str) and result and isinstance(result[-1], str):
            result[-1] += f"\n\n{part}" if part else ""
        elif part:
            result.append(part)
    return tuple(result)


def wording_for(item: Item) -> Wording | None:
    return LANGUAGES.get(item.language.casefold().replace("_", "-").partition("-")[0])


def candidate_request(
    item: Item, repeat: int, images: bool = True, by_code: bool = False
) -> Request:
    words = wording_for(item) or LANGUAGES["en"]
    shown = [
        part if images or isinstance(part, str) else words.no_figure
        for part in item.prompt
    ]
    drawing = item.format == "drawing"
    return Request(
        parts=joined(
            [
                *shown,
                _instruction(item, words),
                words.svg if drawing and by_code else "",
            ]
        ),
        task="image" if drawing and not by_code else "text",
        item=item.id,
        repeat=repeat,
    )
