"""Lines into questions, sub-questions and shared passages."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from markscheme.authoring.options import ASKS, find_options
from markscheme.authoring.pdf.layout import Line
from markscheme.errors import count, some
from markscheme.notation.numbering import Label, label_at
from markscheme.notation.plain import fold_width

_NEW_PART = re.compile(
    r"(?:part|section) (?:[IVX]+|[A-F](?:[–-]\d)?|\d)(?: ?[:–—(].{0,40}| - .{0,40})?$|第[\d一二三四五]部(?: .{0,20})?$",
    re.I,
)
_BACK_MATTER = re.compile(
    r"\W*(?:scrap (?:graph )?paper.{0,40}|.{0,30}reference sheet[^.?]{0,30}|this page .{0,30}blank|blank page"
    r"|end of (?:the )?(?:test|exam|paper)|(?:このページは|以下)?余白(?:です)?"
    r"|計算用紙|下書き?用紙|(?:これで)?問題は.{0,8}終わり.{0,3})\W*$",
    re.I,
)
_SPEAKS_OF_FIGURE = re.compile(r"図|グラフ|figure|diagram|graph", re.I)
_RIDER = re.compile(r"\W*(?:ただし|なお|注|※|note\b|source\b)", re.I)
_SETS_TASKS = re.compile(
    r"次の.{0,20}(?:計算|解き|答え|求め|書き)|^(?:Solve|Simplify|Calculate|Evaluate|Work out|Factori?[sz]?e?)\b.*(?:each|following)"
)
_SIGNPOST = re.compile(
    r"question \d+ (?:is )?continued|go (?:right )?on to the next page|\W*(?:問題は.{0,3})?次のページに続",
    re.I,
)
_PASSAGE = re.compile(
    r"(?:base your answers|read the|use the|refer to).{0,80}questions?|questions? \d+.{0,20}(?:refer|relate|are based)"
    r"|次の.{0,30}読[みん].{0,60}答え|.{0,40}問題?\s?\d+\s?(?:[〜~、,-]|から|と).{0,12}答え",
    re.I,
)
_SPAN = re.compile(
    r"(?:questions?|問題?|[、,])\s?(\d+)\s?(?:[-–〜~、,]|から|と|to|through|and)\s?問?題?\s?(?:\d+, (?:and )?)*(\d+)",
    re.I,
)

Headings = list[tuple[int, Label]]


@dataclass
class Part:
    number: tuple[int, ...]
    name: str
    lines: list[Line]
    skip: int = 0
    """How many characters of its heading are its number."""
    group: str | None = None
    flags: list[str] = field(default_factory=list)
    heading: int = 0
    """Which of its lines that is."""


def _label(line: Line) -> Label | None:
    text = line.text
    if line.page.scanned:
        text = re.sub(
            r"^[間門則]\s?(?=\d)", lambda found: "問".ljust(len(found[0])), text
        )
        text = re.sub(r"^(問\s?\d) (\d)(?=\s)", r"\1\2 ", text)
        text = re.sub(r"^[|ー―](?=\s)", "一", text) if line.vertical else text
    return None if line.figure else label_at(text)


def _with_section_numbers(lines: list[Line]) -> list[Line]:
    """OCR often misses a number in a box, and leaves only the gap where it stood."""
    openings = [
        line
        for line in lines
        if line.page.scanned
        and re.match(r"(?:\d\s)?次の.{0,30}読[みん].{0,60}答え", line.text)
    ]
    read = {
        number: label.number
        for number, line in enumerate(openings, 1)
        if (label := label_at(line.text))
    }
    if any(number != found for number, found in read.items()):
        return lines
    missed = {
        x: replace(x, text=f"{n} {x.text}", indent=0)
        for n, x in enumerate(openings, 1)
        if n not in read and x.indent > 1.5
    }
    return (
        [missed.get(line, line) for line in lines]
        if len(missed) + len(read) > 1
        else lines
    )


def _chain(candidates: Headings, lines: Sequence[Line]) -> Headings:
    """The best run of numbers that count upward, keep to the margin, and skip few."""
    best: list[tuple[float, int | None]] = []
    for n, (index, label) in enumerate(candidates):
        worth = 1 - 0.15 * min(lines[index].indent, 5)
        choices: list[tuple[float, int | None]] = [
            (worth - 0.6 * min(label.number - 1, 2), None)
        ]
        choices += [
            (best[earlier][0] + worth - 0.6 * (step - 1), earlier)
            for earlier in range(max(0, n - 400), n)
            if 1 <= (step := label.number - candidates[earlier][1].number) <= 3
        ]
        best.append(max(choices, key=lambda choice: choice[0]))
    chain: Headings = []
    at = max(range(len(best)), key=lambda each: best[each][0], default=None)
    while at is not None:
        chain.insert(0, candidates[at])
        at = best[at][1]
    return chain


def _alike(line: Line, chain: Headings, lines: Sequence[Line]) -> bool:
    return any(abs(line.indent - lines[index].indent) < 0.7 for index, _ in chain)


def _headings(lines: Sequence[Line]) -> list[Headings]:
    """Options count upward too, but start again and again. A booklet whose parts start again has a chain for each."""
    kinds: dict[tuple[str, bool], Headings] = {}
    for index, line in enumerate(lines):
        if (
            (label := _label(line))
            and not _SIGNPOST.match(line.text)
            and label.style[-1] in "1一"
        ):
            kinds.setdefault(
                (label.style, line.bold and not label.style.startswith("word")), []
            ).append((index, label))

    def asks(chain: Headings) -> float:
        ends = [*(index for index, _ in chain[1:]), chain[-1][0] + 12]
        bodies = [
            [line.text for line in lines[start:end]]
            for (start, _), end in zip(chain, ends, strict=True)
        ]
        return sum(
            bool(any(map(ASKS.search, body)) or find_options(body[1:]))
            for body in bodies
        ) / len(chain)

    def merit(candidates: Headings) -> float:
        chain = _chain(candidates, lines)
        purity = len(chain) / sum(
            _alike(lines[index], chain, lines) for index, _ in candidates
        )
        named = 4 if chain[0][1].style.startswith(("word", "ordinal", "square")) else 1
        reach = chain[-1][0] - chain[0][0] + 8
        return float(
            purity**2
            * named
            * reach
            * (0.1 + asks(chain))
            / (1 + min(lines[index].indent for index, _ in chain)) ** 0.5
        )

    if not kinds:
        return []
    # Sections and their options may be numbered alike, and differ only in their indent.
    outer = [
        [each for each in kind if lines[each[0]].indent < 1.5]
        for kind in kinds.values()
    ]
    candidates = max(filter(None, [*kinds.values(), *outer]), key=merit)
    chains = [_chain(candidates, lines)]
    rest = [each for each in candidates if _alike(lines[each[0]], chains[0], lines)]
    while rest := [
        each
        for each in rest
        if not any(chain[0][0] <= each[0] <= chain[-1][0] for chain in chains)
    ]:
        stretch = [
            each
            for each in rest
            if not any(rest[0][0] < chain[0][0] < each[0] for chain in chains)
        ]
        chain = _chain(stretch, lines)
        chains += (
            [chain]
            if len(chain) > 1 and chain[0][1].number == 1 and asks(chain) > 0.7
            else []
        )
        rest = [each for each in rest if each not in chain]
    return sorted(chains, key=lambda chain: chain[0][0])


def _lead_in(lines: Sequence[Line]) -> int:
    """Where, after a question's options, something starts that can only belong to what comes next."""
    options = find_options([line.text for line in lines])
    if (
        options is None
        or len(options.texts) < 3
        or any(ASKS.search(line.text) for line in lines[options.last :])
    ):
        return len(lines)
    lacks_figure = not any(line.figure for line in lines[: options.last]) and any(
        _SPEAKS_OF_FIGURE.search(x.text) for x in lines
    )
    for n in range(options.last + 1, len(lines)):
        last, line = lines[n - 1], lines[n]
        turned = (line.page, line.column) != (last.page, last.column)
        apart = (
            turned
            or line.flow.y0 - last.flow.y1 > 0.8 * line.size
            or line.indent < lines[options.last].indent - 0.5
        )
        sentence = (
            len(line.text) > 15
            and "\t" not in line.text
            and not _RIDER.match(line.text)
            and not last.figure
        )
        if (line.figure and turned and not lacks_figure) or (
            sentence and apart and (last.short_by > 2 or not turned)
        ):
            return n
    return len(lines)


def _end(lines: Sequence[Line], last: bool, continued: Collection[int]) -> int:
    """Where a question ends, among the lines up to the next. `continued` has the pages that say they go on with one."""
    for n, line in enumerate(lines[1:], 1):
        text, turned = fold_width(line.text), line.page is not lines[n - 1].page
        opening = (
            fold_width(" ".join(each.text for each in lines[n : n + 2])) if text else ""
        )
        top = next(m for m, other in enumerate(lines) if other.page is line.page)
        if any(map(_BACK_MATTER.match, line.texts)):
            return top if top and n - top < 4 else n
        if _NEW_PART.match(text) or (
            _PASSAGE.match(opening) and _SPAN.search(opening) and n > 1
        ):
            return n
        if turned and last and line.page.index not in continued:
            on_page = [other for other in lines[n:] if other.page is line.page]
            goes_on = any(
                ASKS.search(other.text) or label_at(other.text) for other in on_page
            ) or all(x.figure for x in on_page)
            if not goes_on or line.page.index > lines[n - 1].page.index + 1:
                return n
    return len(lines) if last else _lead_in(lines)


def _subquestions(part: Part) -> list[Part]:
    kinds: dict[str, Headings] = {}
    first = replace(part.lines[0], text=part.lines[0].text[part.skip :])
    for index, line in enumerate([first, *part.lines[1:]]):
        label = _label(line)
        if (
            label
            and label.style[-1] not in "アA"
            and label.number == len(kinds.get(label.style, ())) + 1
        ):
            kinds.setdefault(label.style, []).append((index, label))
    for chain in (chain for chain in kinds.values() if len(chain) > 1):
        spans = list(pairwise([*(index for index, _ in chain), len(part.lines)]))
        texts = [first.text, *(line.text for line in part.lines[1:])]
        stem = " ".join(texts[: chain[0][0]])
        bodies = [
            " ".join([texts[a][label.end :], *texts[a + 1 : b]])
            for (a, b), (_, label) in zip(spans, chain, strict=True)
        ]
        asking = [
            any(map(ASKS.search, [body, *texts[a:b], *body.split(". ")]))
            for body, (a, b) in zip(bodies, spans, strict=True)
        ]
        chooses = re.search(r"\bwhich\b|どれか|選[べび]", stem, re.I) and not chain[0][
            1
        ].style.startswith("word")
        if (sum(asking) > len(asking) / 2 or _SETS_TASKS.search(stem)) and not chooses:
            subs = [
                Part(
                    (*part.number, label.number),
                    f"{part.name}-{label.sign}",
                    part.lines[a:b],
                    label.end + part.skip * (a == 0),
                    part.name,
                )
                for (a, b), (_, label) in zip(spans, chain, strict=True)
            ]
            for one, following in pairwise(subs):
                end = _lead_in(one.lines)
                one.lines, following.lines, following.heading = (
                    one.lines[:end],
                    one.lines[end:] + following.lines,
                    len(one.lines) - end,
                )
                following.flags += [
                    "The text before it was taken to be its lead-in."
                ] * bool(following.heading)
            return subs
    return []


def find_questions(
    lines: Sequence[Line], notes: list[str]
) -> tuple[list[Part], dict[str, list[Part]]]:
    """The questions, and by group the passages that they share."""
    continued = {
        line.page.index
        for line in lines
        if re.match(r"question \d+ continued", line.text, re.I)
    }
    lines = _with_section_numbers(
        [line for line in lines if not _SIGNPOST.match(line.text)]
    )
    chains = _headings(lines)
    starts = [
        (index, label, part)
        for part, chain in enumerate(chains, 1)
        for index, label in chain
    ]
    questions: list[Part] = []
    passages: dict[str, list[Part]] = {}
    left_out: list[Line] = []
    done, shared, until, previous = 0, None, 0, 0
    for (index, label, part), following in zip(
        starts, [*(start[0] for start in starts[1:]), len(lines)], strict=False
    ):
        name = f"Q{label.number}" if len(chains) == 1 else f"P{part}-Q{label.number}"
        between = lines[done:index]
        opening = next(
            (
                n
                for n, line in enumerate(between)
                if _PASSAGE.match(
                    fold_width(
                        line.text + between[n + 1].text
                        if between[n + 1 :]
                        else line.text
                    )
                )
            ),
            None,
        )
        stray = bool(between and questions) and not any(
            _NEW_PART.match(x.text) or _BACK_MATTER.match(x.text) for x in between
        )
        if opening is not None or stray:
            between, passage = between[: opening or 0], between[opening or 0 :]
            span = _SPAN.search(fold_width(" ".join(line.text for line in passage[:3])))
            shared, until = (
                Part((), f"{name}-passage", passage),
                int(span[2]) if span else label.number if opening is None else 1000,
            )
            shared.flags += ["The text before it was taken to be its passage."] * (
                opening is None
            )
            for each in questions[-1:] if opening is None else ():
                each.flags.append(
                    f"What follows its options was given to {name}. Check that it is not this one's."
                )
        elif between or label.number > until or label.number < previous:
            shared = None
        left_out += between
        done = index + _end(lines[index:following], following == len(lines), continued)
        number = (label.number,) if len(chains) == 1 else (part, label.number)
        question = Part(
            number,
            name,
            list(lines[index:done]),
            label.end,
            shared.name if shared else None,
        )
        if label.number > previous + 1:
            missing = some([str(n) for n in range(previous + 1, label.number)])
            notes.append(f"No question {missing} was found before {name}.")
            for each in questions[-1:]:
                each.flags.append(
                    f"Question {missing} was not found, and may be inside this one."
                )
        previous = label.number
        if subs := _subquestions(question):
            stem = replace(
                question, lines=question.lines[: question.lines.index(subs[0].lines[0])]
            )
            passages[name] = [each for each in (shared, stem) if each and each.lines]
        elif shared:
            passages[shared.name] = [shared]
        questions += subs or [question]
    if (
        questions
        and lines[done:]
        and not any(
            _BACK_MATTER.match(t) for x in lines[done : done + 4] for t in x.texts
        )
    ):
        questions[-1].flags.append(
            f"What follows it, from page {lines[done].page.index + 1}, was left out. Check that it is whole."
        )
    if left_out := [line for line in (*left_out, *lines[done:]) if starts]:
        pages = some(
            [
                str(index + 1)
                for index in dict.fromkeys(line.page.index for line in left_out)
            ],
            20,
        )
        notes.append(
            f"Left out {count(len(left_out), 'line')} in no question, such as covers and instructions, on page {pages}."
        )
    return questions, passages
