"""The answer that a reply states, just as it is written.

The other readers work on plain text, in which a formula has lost its structure.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import says_final
from markscheme.marking.reading.joins import only_joins
from markscheme.marking.reading.layout import json_answer
from markscheme.notation.plain import fold_width, plain

_LONGEST = 1000
_MOST_WEIGHED = 50
_NEARBY = 160

_BOX = re.compile(
    r"\\(?:boxed|fbox) ?(?P<brace>\{)"
    r"|(?:<(?:final_)?answer>|<\|begin_of_box\|>)(?P<tagged>.{0,1000}?)"
    r"(?:</(?:final_)?answer>|<\|end_of_box\|>)",
    re.S,
)
_ANSWER_TAG = re.compile(r"</?(?:final_)?answer>")
_BRACE = re.compile(r"\\.|[{}]", re.S)
# Bold and code, but not the power in "2**3"
_MARKUP = re.compile(
    r"(?<![\w)])\*\*|\*\*(?![\w(-])|```[a-z]{0,12}\n|`|</?(?:b|strong)>"
)
# $$x$$, \[x\], \(x\) or $x$
_FORMULA = re.compile(
    r"\$\$.{1,1000}?\$\$|\\\[.{1,1000}?\\\]|\\\(.{1,1000}?\\\)"
    r"|(?<!\\)\$(?:\\.|[^$\\\n]){1,1000}\$(?!\d)",
    re.S,
)
# A formula is passed over whole, so that a stop or a line break in it ends nothing.
_FORMULA_OR_END = re.compile(
    rf"(?P<formula>{_FORMULA.pattern})"
    r"|\n|。|(?<!\.)\.(?= |\Z)|####|,? (?:because|since|which|as)\b|です|입니다|\Z",
    re.S,
)
_OPENING = re.compile(
    r"[\s:,、]*(?:(?:therefore|thus|simply|exactly|donc|daher) )?", re.I
)
# The end of "5, or the" in "The answer is 5, or the answer is 6"
_BEFORE_NEXT_CUE = re.compile(
    r"[ ,、]{0,3}(?:\b(?:or|and|so|the|my) {0,2}){0,3}\Z", re.I
)
# "Hillary has" or "を②に", but not "\frac" or a lone unit
_PROSE = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{2,},? [A-Za-z]{2,}|[ぁ-ん].*[ぁ-ん]")
_ORDINARY_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z][a-z]{2,}\b")
_MOST_WORDS = 3
"""With more words than this, what follows "Answer:" is the start of an explanation."""
# "1. Start with 20.", and then "2."
_STARTS_STEPS = re.compile(r"1[.)] [^\n]{1,300}\n+2[.)] ")
# "The roots are 2 and -2."
_CLOSING_VALUES = re.compile(r"\bare ((?:(?!\bnot\b|\. )[^\n]){1,80}?)\.?\Z")
_BULLET = re.compile(r"^[-*•・] ", re.M)
# Lines such as "- Saturn" and "13", of up to three words
_SHORT_LINES = re.compile(
    r"(?:\n(?:[-*•・] )?(?:\w ?= ?)?[-$\w][^\s:。]{0,30}"
    r"(?: [^\s:]{1,30}){0,2}(?<!\.)$){1,20}",
    re.M,
)
# Lines such as "y = 3"
_ASSIGNMENTS = re.compile(r"(?:\n[a-z]\w? ?= ?[^\s=]{1,30}$){1,20}", re.M)
# What stands between the boxes in "$x = \boxed{2}$ or $x = \boxed{5}$"
_BETWEEN_BOXES = re.compile(
    rf"[\s,;]*(?P<word>{phrases.EITHER}|{phrases.BOTH})?[\s,]*(?:\w{{1,3}} ?= ?)?", re.I
)
# The words with which a reply goes on working after it has given an answer.
_GOES_ON = (
    phrases.RECONSIDERS,
    phrases.GUESSES,
    phrases.CONTRASTS,
    re.compile(rf"(?:^|[.。] ){phrases.OPENS_THEREFORE.pattern}", re.I | re.M),
)


@dataclass(frozen=True, kw_only=True)
class Statement:
    """What a reply states as its answer."""

    text: str
    rivals: tuple[str, ...] = ()
    """What else it states, just before this or after it."""
    is_list: bool = False
    """It is several statements side by side."""
    closes: bool = True
    """No other number follows it, unless to explain it."""

    @property
    def has_prose(self) -> bool:
        return bool(_PROSE.search(self.text))


@dataclass(frozen=True)
class _Found:
    """A box, or what follows words such as "the answer is"."""

    start: int
    end: int
    text: str
    is_box: bool = False
    has_heading: bool = False
    is_list: bool = False


def read_statement(source: str) -> Statement | None:
    """The reply's final box, "Answer:" line or the like, or all of a one-line reply."""
    text = _MARKUP.sub("", fold_width(json_answer(source) or source)).strip()
    boxes = _joined_boxes(text)
    found = sorted([*boxes, *_announced(text, boxes)], key=lambda each: each.start)
    found = [each for each in found[-_MOST_WEIGHED:] if _is_meant(text, each)]
    if not found:
        is_bare = "\n" not in _FORMULA.sub("", text) and len(text) <= _LONGEST
        return Statement(text=text.rstrip(".。")) if is_bare else None

    index = _index_of_final(text, found)
    final = found[index]
    after = text[final.end :]
    if _undoes(after):
        return None
    earlier = _just_before(text, found[: index + 1])
    # Two lines "Answer:" may be a correction. Three are a list.
    together = list(dict.fromkeys(plain(each.text) for each in (*earlier, final)))
    if len(together) > 2 or _offers(text, earlier, final):
        return Statement(text=" or ".join(together), is_list=True)
    others = [*earlier, *found[index + 1 :]]
    # An earlier line "Answer:" was meant as final too, unless the reply says otherwise.
    for each in found[: index - len(earlier)]:
        since = text[each.end : final.end]
        if each.has_heading and not (_is_prose(each) or _changes_mind(since)):
            others.append(each)
    rivals = [each.text for each in others]
    is_asked_form = final.has_heading or final.is_box
    is_shaken = any(words.search(after) for words in _GOES_ON)
    if phrases.STEP.search(final.text) and not final.is_box:
        is_shaken = True
    closes = not re.search(r"\d", after) or (is_asked_form and not is_shaken)
    return Statement(
        text=final.text, rivals=tuple(rivals), is_list=final.is_list, closes=closes
    )


def closing_formula(source: str) -> str | None:
    """The last formula in a reply's last sentence, as in "So the area is $9\\pi$."."""
    ending = (json_answer(source) or source).strip()[-_LONGEST:]
    formulas = list(_FORMULA.finditer(ending))
    if not formulas or re.search(r"[.。]\s+\S", ending[formulas[-1].end() :]):
        unmarked = _CLOSING_VALUES.search(ending)
        return unmarked[1] if unmarked else None
    last = formulas[-1]
    before = plain(ending[: last.start()])[-_NEARBY:] + " "
    is_listed = re.search(r"(?:\$|\\\)),? (?:or |and )?$", ending[: last.start()])
    if is_listed or phrases.BEFORE_REJECTED.search(before):
        return None
    return last[0]


def _undoes(after: str) -> bool:
    """Whether what follows a statement takes it back, or adds a second answer."""
    if phrases.RETRACTS.search(after) or phrases.RETRACTS_LAST.search(after):
        return True
    offer = phrases.AFTER_OFFERS.match(after[:_LONGEST])
    if offer and re.match(r"[-\d$A-Z]", offer["other"]):
        return True
    up_to_number = re.split(r"[\d$\\]", after[:_LONGEST], maxsplit=1)[0]
    if phrases.BEFORE_ALSO.search(up_to_number):
        return True
    return bool(phrases.AFTER_ALSO.search(after[:_LONGEST]))


def _boxes(text: str) -> Iterator[_Found]:
    position = 0
    for box in list(_BOX.finditer(text))[-_MOST_WEIGHED:]:
        if box.start() < position:
            continue
        position = box.end()
        inside = box["tagged"]
        if box["brace"]:
            closing = _closing_brace(text, box.end())
            if closing is None:
                continue
            inside = text[box.end() : closing]
            position = closing + 1
        if inside.strip():
            yield _Found(box.start(), position, inside.strip(), is_box=True)


def boxed(source: str) -> list[str]:
    """What each of a reply's last LaTeX boxes holds, in order."""
    # Tags round a list of boxes would make it one box.
    text = _ANSWER_TAG.sub(" ", fold_width(source))
    return [box.text for box in _boxes(text)]


def _closing_brace(text: str, start: int) -> int | None:
    depth = 1
    for brace in _BRACE.finditer(text, start, start + _LONGEST):
        if brace[0] == "{":
            depth += 1
        elif brace[0] == "}":
            depth -= 1
        if depth == 0:
            return brace.start()
    return None


def _joined_boxes(text: str) -> list[_Found]:
    """The boxes, with those that stand side by side made into one list."""
    joined: list[_Found] = []
    for box in _boxes(text):
        gap = None
        if joined and joined[-1].text != box.text:
            between = text[joined[-1].end : box.start]
            gap = _BETWEEN_BOXES.fullmatch(plain(between[:_NEARBY]))
        if gap is None:
            joined.append(box)
            continue
        separator = " or " if (gap["word"] or "").casefold() == "or" else ", "
        listed = joined[-1].text + separator + box.text
        joined[-1] = replace(joined[-1], end=box.end, text=listed, is_list=True)
    return joined


def _announced(text: str, boxes: list[_Found]) -> Iterator[_Found]:
    """What follows each cue, unless a box there holds the answer."""
    cues = list(phrases.CUE.finditer(text))[-_MOST_WEIGHED:]
    for cue, following in zip_longest(cues, cues[1:]):
        opening = _OPENING.match(text, cue.end("words"))
        start = opening.end() if opening else cue.end()
        end = _end_of_clause(text, start)
        if following:
            end = min(end, following.start())
        said = _BEFORE_NEXT_CUE.sub("", text[start:end])
        end = start + len(said)
        if _STARTS_STEPS.match(text, start):
            continue
        lines = _further_lines(text, cue.end("words"), end)
        if lines and not (following and following.start() < end + len(lines)):
            listed = ", ".join(_BULLET.sub("", said + lines).split("\n"))
            yield _Found(
                cue.start(),
                end + len(lines),
                listed,
                has_heading=bool(cue["heading"]),
                is_list=True,
            )
            continue
        holds_box = any(box.start < end and box.end > cue.start() for box in boxes)
        if said and not holds_box:
            yield _Found(cue.start(), end, said, has_heading=bool(cue["heading"]))


def _further_lines(text: str, cue_end: int, end: int) -> str:
    """The short lines that go on from an answer's first, as "y = 3" does "x = 1"."""
    is_under_cue = "\n" in text[cue_end:end]
    lines = (_SHORT_LINES if is_under_cue else _ASSIGNMENTS).match(text, end)
    if lines is None or _BOX.search(text, cue_end, lines.end()):
        return ""
    return lines[0]


def _end_of_clause(text: str, start: int) -> int:
    for match in _FORMULA_OR_END.finditer(text, start, start + _LONGEST):
        if not match["formula"]:
            return match.start()
    return start


def _is_prose(found: _Found) -> bool:
    words = _ORDINARY_WORD.findall(_FORMULA.sub("", found.text))
    return not found.is_box and len(words) > _MOST_WORDS


def _is_meant(text: str, found: _Found) -> bool:
    """False for "If the answer is 5" and "I do not think that the answer is 5"."""
    if found.has_heading:
        return True
    before = text[max(0, found.start - _NEARBY) : found.start].rstrip("$\\([")
    cue = text[found.start : found.end].partition(found.text)[0]
    is_doubted = phrases.BEFORE_DOUBT.search(before + cue)
    return not (is_doubted or phrases.BEFORE_REJECTED.search(before))


def _changes_mind(since: str) -> bool:
    """Whether the text after one statement makes way for another."""
    changes = (phrases.RETRACTS, phrases.RECONSIDERS)
    return says_final(since) or any(words.search(since) for words in changes)


def _index_of_final(text: str, found: list[_Found]) -> int:
    """The last statement, unless it only explains an "Answer:" line or a box."""
    last = len(found) - 1
    for index in range(last, -1, -1):
        each = found[index]
        if each.has_heading and not _is_prose(each):
            return last if _changes_mind(text[each.end : found[last].end]) else index
    # "\boxed{5}. The answer is an integer, as it should be."
    for index in range(last, -1, -1):
        if found[index].is_box or re.search(r"\d|\\", found[index].text):
            return index
    return last


def _just_before(text: str, found: list[_Found]) -> list[_Found]:
    """The statements that lead up to the last with no word between."""
    first = len(found) - 1
    while first > 0:
        one, other = found[first - 1 : first + 1]
        opening = text[one.end : other.end].partition(other.text)[0]
        if _is_prose(one) or not only_joins(plain(opening)):
            break
        first -= 1
    return found[first:-1]


def _offers(text: str, earlier: list[_Found], final: _Found) -> bool:
    """As in "The answer is 5, or the answer is 6"."""
    if not earlier or earlier[-1].text == final.text:
        return False
    between = text[earlier[-1].end : final.start]
    return bool(re.search(r"\bor\b", between, re.I))
