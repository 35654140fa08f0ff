"""Finding a question's options, and telling them from its sub-questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markscheme.authoring.drafts import Draft
from markscheme.notation.numbering import Label, is_series, label_at, ranges_in
from markscheme.notation.plain import fold_width

ASKS = re.compile(
    r"なさい|[せべえめけ]よ[。.]|[選書]べ|書け|示せ|(?:です|ます|どれ|いくら|何)か|[?？]\s*$"
    r"|^\W*(?:Explain|State|Find|Calculate|Write|Describe|Give|Solve|Show|Determine|Name|Draw|Graph|Sketch|Suggest|Identify"
    r"|Compute|Prove|Evaluate|Simplify|List|Define|What|Which|Why|How)\b"
)
SPEAKS_OF_FIGURE = re.compile(r"図|グラフ|figure|diagram|graph", re.I)
_PICKS_SEVERAL = re.compile(
    r"(?:[2-5二三]つ|すべて|全て)\s*選|(?:choose|select) (?:two|three|all)|which (?:two|three)\b",
    re.I,
)
_GAP = re.compile(r"\t+|\s{2,}|\u3000(?=.\u3000)|\s(?=\([1-9A-Ea-e]\)\s|[②-⑨])")


@dataclass(frozen=True)
class Options:
    texts: dict[str, str]
    first: int
    last: int
    """The lines that the first and the last label stand on."""
    side_by_side: bool


def _labelled(line: str) -> list[tuple[Label, str]]:
    """A line's options, of which there may be several side by side."""
    if (first := label_at(line)) is None:
        return []
    starts = [(first, 0, first.end)]
    for gap in _GAP.finditer(line, first.end):
        label = label_at(line[gap.end() :])
        if (
            label
            and label.style == first.style != "bare 1"
            and label.number > starts[-1][0].number
            and gap.end() >= starts[-1][2]
        ):
            starts.append((label, gap.start(), gap.end() + label.end))
    ends = [start for _, start, _ in starts[1:]] + [len(line)]
    return [
        (label, line[begin:end].strip())
        for (label, _, begin), end in zip(starts, ends, strict=True)
    ]


def find_options(lines: Sequence[str]) -> Options | None:
    """The last whole series of labels, since statements to choose among come before the choices."""
    styles: dict[str, list[tuple[int, Label, str]]] = {}
    for index, line in enumerate(lines):
        for label, text in _labelled(line):
            if not label.style.startswith(
                ("word", "ordinal")
            ) and not label.style.endswith("一"):
                styles.setdefault(label.style, []).append((index, label, text))
    found = []
    for style, entries in styles.items():
        starts = [n for n, (_, label, _) in enumerate(entries) if label.number == 1]
        for start in reversed(starts):
            taken: dict[int, tuple[int, Label, str]] = {}
            for entry in entries[start:]:
                # A line of an option's text may itself start with a bare number.
                if (
                    not style.startswith("bare")
                    or entry[1].number == len(taken) + 1
                    or any(entry[0] == e[0] for e in taken.values())
                ):
                    taken.setdefault(entry[1].number, entry)
            whole = next(n for n in range(1, len(taken) + 2) if n not in taken)
            chosen = [taken[n] for n in range(1, whole)]
            if len(chosen) > 1 and is_series([label.sign for _, label, _ in chosen]):
                rows = [index for index, _, _ in chosen]
                found.append(
                    Options(
                        {label.sign: text for _, label, text in chosen},
                        min(rows),
                        max(rows),
                        len(set(rows)) < len(rows),
                    )
                )
                break
    return max(
        found,
        key=lambda options: (min(len(options.texts), 3), options.last),
        default=None,
    )


def choices_in(lines: Sequence[str]) -> Options | None:
    """The options, unless they are a list of steps, of blanks or of tasks."""
    if (options := find_options(lines)) is None or all(
        map(ASKS.search, options.texts.values())
    ):
        return None
    stem, after = " ".join(lines[: options.first]), lines[options.last + 1 :]
    if re.search(
        r"選|どれ|番号|記号|which|choose|select", f"{stem} {' '.join(after)}", re.I
    ):
        return options
    steps = next(iter(options.texts)).isdecimal() and any(map(ASKS.search, after))
    return None if steps or "書きなさい" in stem else options


def set_labels(draft: Draft, text: str, printed: Sequence[str]) -> None:
    """For options that stay in the question's text or picture."""
    offered = ranges_in(text)
    if labels := list(printed) or (offered[0] if len(offered) == 1 else []):
        draft.fields.setdefault(
            "options" if "options" in draft.fields else "labels", labels
        )
        if _PICKS_SEVERAL.search(fold_width(text)):
            draft.fields["format"] = "slots"
