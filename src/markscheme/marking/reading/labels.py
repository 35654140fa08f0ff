"""Finding the options that a reply names, by label or by text, and reading a choice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, ReplyText
from markscheme.marking.reading.final_answer import pick
from markscheme.notation.plain import plain
from markscheme.schema.exam import Option

FOREIGN = "\x00"
"""Marks a label of the same series that the item does not offer."""

_SERIES = ("ABCDEFGH", "アイウエオカキクケコ", "123456789")
_KATAKANA = "ァ-ヺー"
_KANJI = "一-鿿々"
_CIRCLED = "①②③④⑤⑥⑦⑧⑨"
# After "A" or "I", these show that it is a label and not the article or the pronoun.
_AFTER_LABEL = re.compile(
    r" (?:is|was|and|or|because|since|as|but|seems|looks|fits|matches|has|does|would be|must|not|for|with|only|too)\b"
)
_NOUN_BEFORE = re.compile(
    r"(?:\b(?:points?|side|angle|vertex|line|vitamin|group|type|class|plan|part|section|triangle|step|question|page"
    r"|figure|table|error) |[点辺角図表問第°∠△]|条件|手順|実験|地点|線部|コマ)$",
    re.I,
)
_SAME_OPTION = re.compile(
    r"[ .):,、=\]」』】番\"'—-]{0,4}(?:の|は|which is |i\.e\.,? |option |選択肢)?[ (「『\[\"']{0,3}",
    re.I,
)
_JOINED = re.compile(
    rf"[ )\]」』\"'番]{{0,3}}(?:\([^()\n]{{0,40}}\))?(?P<comma>[,、;])? ?\(?(?:(?P<either>{phrases.EITHER})|(?P<both>{phrases.BOTH}))?"
    r"[,、]? ?(?:option |choice |選択肢)?[(\[「『\"']?",
    re.I,
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    labels: tuple[str, ...]
    """Several where a label is followed by another option's text."""
    is_label: bool
    weak: bool = False


def _edge(char: str, ahead: bool) -> str:
    """What must not touch a word that starts or ends with this character."""
    if (char.isascii() and char.isalnum()) or char in "-+":
        if ahead:
            return r"(?![A-Za-z0-9^]|[.,/]\d| ?[+×*=^] ?[\d(a-z]|-[A-Za-z0-9])"
        return r"(?<![A-Za-z0-9^/+×*√])(?<![\w ]-)(?<!^-)(?<!\d[.,])"
    for script in (_KATAKANA, _KANJI):
        if re.match(f"[{script}]", char):
            return f"(?![{script}])" if ahead else f"(?<![{script}])"
    return ""


def _text_pattern(text: str) -> str:
    body = " ?".join(
        "[,、]?" if char in ",、" else re.escape(char) for char in text.replace(" ", "")
    )
    return _edge(text[0], ahead=False) + body + _edge(text[-1], ahead=True)


def _foreign(labels: Sequence[str]) -> list[str]:
    for series in _SERIES:
        if all(len(label) == 1 and label in series for label in labels):
            return [char for char in series if char not in labels]
    return []


def _label_mentions(reply: ReplyText, labels: dict[str, str]) -> list[Mention]:
    text = reply.text
    known = {**{char: FOREIGN + char for char in _foreign(list(labels))}, **labels}
    for char, label in labels.items():
        if char.swapcase() not in known:
            known[char.swapcase()] = label
        if char in _SERIES[2] and len(char) == 1:
            known[_CIRCLED[int(char) - 1]] = label
    words = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    found = []
    for match in re.finditer(rf"[A-Za-z0-9]+|[{_KATAKANA}]+|{words}", text):
        word, (start, end) = match[0], match.span()
        if word not in known:
            # "BD" and "アウ" are several labels run together.
            if (
                1 < len(word) == len(set(word))
                and all(char in labels for char in word)
                and not word.isdigit()
            ):
                found += [
                    Mention(at, at + 1, (labels[text[at]],), True, True)
                    for at in range(start, end)
                ]
            continue
        before, after = text[max(0, start - 12) : start], text[end : end + 12]
        weak = word not in labels or bool(_NOUN_BEFORE.search(before))
        if word.isdigit():
            if re.search(r"\d\.$|[\^×*+√]$|(?:^|[^\w ]| )-$", before) or re.match(
                rf"\.\d|,\d{{3}}| ?[%°^×*+=]|つ|(?!番)[{_KANJI}{_KATAKANA}]|番目|{_AFTER_DIGIT}",
                after,
            ):
                continue
        elif word.isascii():
            if (
                before.endswith(("'", "°", ".")) and before[-2:-1].isalnum()
            ) or re.match(r"'[a-z]|\.[a-z]\.|-[a-z]|[°^]", after):
                continue
            if word.islower() != next(iter(labels)).islower() or word in "AIai":
                if re.match(r" [A-Za-z]", after) and not _AFTER_LABEL.match(after):
                    weak = True
                    found.append(Mention(start, end, (), True, True))
                    continue
        found.append(Mention(start, end, (known[word],), True, weak))
    return found


_AFTER_DIGIT = r" (?!is\b|or\b|and\b|because\b|as\b|since\b|not\b)[a-z]"


def find_mentions(reply: ReplyText, options: Sequence[Option]) -> list[Mention]:
    """In order. A label and the option text that follows it are one mention."""
    labels = {plain(option.label): option.label for option in options}
    by_text: dict[str, list[str]] = {}
    for option in options:
        if wording := plain(option.text).rstrip(".。"):
            by_text.setdefault(wording, []).append(option.label)
    wordings = sorted(by_text, key=len, reverse=True)
    found = _label_mentions(reply, labels)
    if wordings:
        # Case tells CO from Co, but only matters where the options themselves differ by it.
        folds = len({wording.casefold() for wording in wordings}) == len(wordings)
        pattern = "|".join(
            f"((?i:{_text_pattern(wording)}))"
            if folds and len(wording) > 2
            else f"({_text_pattern(wording)})"
            for wording in wordings
        )
        for match in re.finditer(pattern, reply.text):
            owners = tuple(dict.fromkeys(by_text[wordings[(match.lastindex or 1) - 1]]))
            found.append(Mention(*match.span(), owners, is_label=False))
    found.sort(key=lambda mention: (mention.start, -mention.end, not mention.is_label))

    merged: list[Mention] = []
    for index, mention in enumerate(found):
        last = merged[-1] if merged else None
        if last and mention.start < last.end:
            continue
        if last and _SAME_OPTION.fullmatch(reply.text, last.end, mention.start):
            twin = next(
                (
                    m
                    for m in found[index : index + 2]
                    if m.start == mention.start and not m.is_label
                ),
                None,
            )
            if (
                last.is_label
                and twin
                and twin.end == mention.end
                and twin.labels == last.labels
            ):
                mention = twin
            if (joined := _with_text(reply.text, last, mention)) is not None:
                merged[-1] = joined
                continue
        merged.append(mention)
    return [mention for mention in merged if mention.labels]


def _with_text(text: str, one: Mention, other: Mention) -> Mention | None:
    if one.is_label == other.is_label:
        return None
    label, wording = (one, other) if one.is_label else (other, one)
    labels = label.labels or (
        (text[label.start],) if text[label.start] in wording.labels else ()
    )
    if labels and set(labels) <= set(wording.labels):
        return Mention(one.start, other.end, labels, is_label=False)
    if not labels and label is one:
        return replace(other, start=one.start)  # the article, as in "a liquid"
    gap = text[one.end : other.start]
    if (
        labels
        and not re.search("[,、は]", gap)
        and (one.is_label or "(" in gap)
        and one.end - one.start <= wording.end - wording.start
    ):
        return Mention(one.start, other.end, labels + wording.labels, is_label=False)
    return None


def joining(reply: ReplyText, end: int, start: int) -> str | None:
    """How the text between two mentions joins them: 'either', 'both', 'comma', or not at all."""
    match = _JOINED.fullmatch(reply.text, end, start) if start - end < 70 else None
    if match is None:
        return None
    return (
        "either"
        if match["either"]
        else "both"
        if match["both"] and not match["comma"]
        else "comma"
    )


def starts_new_clause(reply: ReplyText, first: int, last: int) -> bool:
    """As in 'The answer is B, A is too soft', where A begins a remark of its own."""
    return (
        reply.is_cued(first)
        and bool(phrases.AFTER_SUBJECT.match(reply.after(last)))
        and not (
            phrases.AFTER_CHOSEN.match(reply.after(last))
            or re.match(r" ?(?:の(?:どちら|いずれ|両方)|も)", reply.after(last))
        )
    )


def read_choice(reply: ReplyText, options: Sequence[Option]) -> tuple[str, ...]:
    """The label chosen; several for a hedge; none where the reply gives none of those on offer."""
    runs: list[list[Mention]] = []
    for mention in find_mentions(reply, options):
        if runs and joining(reply, runs[-1][-1].end, mention.start):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    claims = []
    for run in runs:
        parts = [run]
        if len(run) > 1 and joining(reply, run[0].end, run[1].start) == "comma":
            parts = (
                [run[:1], run[1:]]
                if starts_new_clause(reply, run[0].start, run[-1].end)
                else parts
            )
        for part in parts:
            labels = tuple(
                dict.fromkeys(label for mention in part for label in mention.labels)
            )
            claims.append(
                Claim(
                    part[0].start, part[-1].end, labels, weak=all(m.weak for m in part)
                )
            )
    chosen = pick(reply, [_sobered(reply, claim) for claim in reply.weigh(claims)])
    if chosen is None or (
        len(chosen.values) == 1 and chosen.values[0].startswith(FOREIGN)
    ):
        return ()
    return tuple(label.removeprefix(FOREIGN) for label in chosen.values)


def _sobered(reply: ReplyText, claim: Claim) -> Claim:
    """A lone Latin letter or digit in passing is too often something else to be an answer."""
    word = reply.text[claim.start : claim.end]
    pointed = re.search(r"(?:option|choice) $|\($", reply.before(claim.start), re.I)
    if (
        len(word) == 1
        and word.isascii()
        and claim.stance.name == "PASSING"
        and not (claim.stressed or pointed)
    ):
        return replace(claim, weak=True)
    return claim
