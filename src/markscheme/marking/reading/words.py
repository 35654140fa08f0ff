"""Reading a word or phrase out of a reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.claims import Claim, ReplyText, Stance, untabled
from markscheme.marking.reading.final_answer import pick
from markscheme.marking.reading.labels import joining
from markscheme.marking.reading.shapes import ShortShape
from markscheme.notation.plain import bare, fold_width

_LONGEST = 120
_QUOTED = re.compile(
    r"「([^「」\n]{1,120})」|『([^『』\n]{1,120})』|\"([^\"\n]{1,120})\""
)
_PHRASE_END = re.compile(
    r"\n|。|(?<!\b[A-Z])(?<!\b(?:St|Mt|Dr|Mr))\. |\.$|!|;"
    r"|です|である|だ(?=[。\nと]|$)|でしょう|[とに]な(?:る|ります)|では(?:な|あり)|じゃな|と(?:思|考え|書)"
    r"|が(?:入[るり]|[当あ]てはま|正解|答え|正し|適切)|,? (?:because|since|which|as it|not)\b| [-—] (?=[^\W\d]{2}|[aI] )|$"
)
_COPULA = re.compile(
    r"(?<![でに又」])(?<!こと)(?<!また)(?<!もしく)(?<!あるい)は[、,]? ?|(?:→|⇒|->) ?"
    r"|\b(?:is|are|was|[Ii]t's)(?: called| known as| written(?: as)?| spelled)? |ではなく[、,]?"
)
_HEADING = re.compile(
    r"#|(?:理由|解説|説明|根拠|補足|考え方|explanation|reason(?:ing)?|why|note)\b", re.I
)
_SENTENCE = re.compile(r"[:。]$|[^\x00-\x7f]ます|: ?\S|(?:\w+ ){5}\w+\.$")


def _blank_pattern(name: str) -> str:
    name = fold_width(name)
    if "①" <= name <= "⑨":
        digit = ord(name) - ord("①") + 1
        return rf"(?:{name}|\({digit}\)|(?:^|(?<=\s)){digit}[.):](?!\d))"
    return rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])"


def own_part(source: str, blank: str | None, blanks: Sequence[str]) -> str:
    """The reply without what it says about the question's other blanks."""
    if blank is None or len(blanks) < 2:
        return source
    text = fold_width(untabled(source))
    marks = list(
        re.finditer("|".join(f"({_blank_pattern(name)})" for name in blanks), text)
    )
    own = blanks.index(blank)
    if not marks:
        last = list(phrases.CUE.finditer(text))[-1:]
        pieces = re.split(
            r"[,、・\s]+|(?<=[」*])と(?=[「*])",
            text[last[0].end() if last else 0 :].strip(),
        )
        listed = len(pieces) == len(blanks) and all(
            0 < len(bare(piece)) <= 12 for piece in pieces
        )
        return (
            pieces[own]
            if listed
            and not re.search(r"です$|は|^or$", pieces[0] + " " + pieces[-1][:2])
            else source
        )
    kept = [re.sub(r"[-*・ ]*(?:下?線部)?$", "", text[: marks[0].start()])]
    for mark, end in zip(
        marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=True
    ):
        part = text[mark.end() : end]
        if mark.lastindex == own + 1:
            # Emphasis that opened before the blank's name has lost its other half.
            part = part.replace("**", "", 1) if part.count("**") % 2 else part
            kept.append(
                blank
                + re.sub(r"[-*・,、 \n]*(?:下?線部)?$", "", part)
                + ("**" * (part.endswith("**")))
            )
        elif (
            (cue := phrases.CUE.search(part))
            and cue["heading"]
            and not part[cue.end() :].strip("*- \n")
        ):
            kept.append(cue[0].strip())
    return "\n".join(kept)


def _phrase_at(reply: ReplyText, start: int) -> tuple[int, int]:
    rest = reply.after(start)
    end = _PHRASE_END.search(rest)
    return start, start + len(rest[: end.start() if end else 0].rstrip(" ,、>"))


def _spans(reply: ReplyText, shape: ShortShape) -> Iterator[tuple[int, int, bool]]:
    """Stretches that could be the answer, best evidence first, and whether each follows its blank's name."""
    text = reply.text
    question = shape.question
    name = _blank_pattern(shape.blank) if shape.blank else "(?!)"
    naming = re.compile(
        rf"{name}[ )\]」】]{{0,2}}(?:に(?=は))?(?:[:=は→]| is\b)?[、,]?\s?"
    )
    named = {match.end() for match in naming.finditer(text)}

    def marked(start: int, end: int) -> tuple[int, int, bool]:
        return start, end, start in named or start - 1 in named

    yield from (marked(start, end) for start, end in reply.boxed)
    stressed = [
        (start, end)
        for start, end in reply.stressed
        if not (
            phrases.CUE.search(text, start, end + 2)
            or _HEADING.match(text, start)
            or naming.match(text, start, end)
        )
    ]
    for start, end in [
        *(match.span(match.lastindex or 1) for match in _QUOTED.finditer(text)),
        *stressed,
    ]:
        # Stress on part of a word, as in **除**く, marks the whole word.
        tail = re.match(
            r"\([ぁ-ん]{1,4}\)|(?!です|である|だ|[はがをとかもやにの]|で[はし])[ぁ-ん]{1,3}(?![ぁ-ん])|[一-鿿ァ-ー]{1,8}",
            reply.after(end),
        )
        head = re.search(r"[一-鿿ァ-ー]{1,8}$", reply.before(start))
        yield marked(
            start - (len(head[0]) if head else 0), end + (tail.end() if tail else 0)
        )
    for position in [*(cue.end() for cue in reply.cues), *sorted(named)]:
        if not naming.match(text, position):
            start, end = _phrase_at(reply, position)
            arrow = re.search(r".*(?:→|⇒|->|:(?!\d) ?|=) ?", text[start:end])
            yield start + (arrow.end() if arrow else 0), end, position in named
    for line in re.finditer(r"[^\n。]{1,400}。?", text):
        links = list(_COPULA.finditer(line[0]))
        if links:
            start, end = _phrase_at(reply, line.start() + links[-1].end())
            subject = line[0][: links[-1].start()].strip()
            # In "Paris is the capital of France", the answer is the side that the question does not hold.
            if (
                subject.isascii()
                and _echo(text[start:end], question) > 0.5 > _echo(subject, question)
                and len(subject) > 2
            ):
                yield line.start(), line.start() + len(subject), True
            else:
                yield start, end, False
        elif not _HEADING.match(line[0]):
            lead = phrases.BEFORE_LINE.match(line[0])
            opener = (
                re.match(
                    r"(?:したがって|よって|つまり|therefore|so|thus)[、, ]+",
                    line[0],
                    re.I,
                )
                or lead
            )
            start, end = _phrase_at(
                reply, line.start() + (opener.end() if opener else 0)
            )
            if not _SENTENCE.search(text[start:end]) or len(line[0]) == len(text):
                yield start, end, False


def _echo(phrase: str, question: str) -> float:
    words = re.findall(r"\w{3,}", phrase.casefold())
    return (
        sum(word in question.casefold() for word in words) / len(words) if words else 0
    )


def read_words(reply: ReplyText, shape: ShortShape) -> tuple[str, ...]:
    """The phrase given; several for a hedge."""
    taken = bytearray(len(reply.text) + 1)
    claims = []
    for start, end, named in _spans(reply, shape):
        phrase = reply.text[start:end].strip()
        if end - start <= _LONGEST and bare(phrase) and not any(taken[start:end]):
            taken[start:end] = b"\x01" * (end - start)
            claims.append(Claim(start, end, (phrase,), named=named))
    merged: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: claim.start):
        how = joining(reply, merged[-1].end, claim.start) if merged else None
        if how and (
            how != "comma"
            or re.fullmatch(r"」[,、]?「", reply.text[merged[-1].end : claim.start])
        ):
            merged[-1] = replace(
                merged[-1], end=claim.end, values=merged[-1].values[:4] + claim.values
            )
        else:
            merged.append(claim)
    weighed = [_in_context(reply, claim) for claim in reply.weigh(merged)]
    chosen = pick(reply, weighed, free_text=True)
    if chosen is None or phrases.REFUSES.search(chosen.values[0]):
        return ()
    return chosen.values


def stated_whole(reply: ReplyText) -> Iterator[str]:
    """All of a short reply, and all of what its last announcement gives, where nothing after takes that back."""
    text = reply.text
    if len(text) < 400 and "?" not in text:
        yield text
    spans = list(reply.boxed[-1:])
    for cue in reply.cues[-1:]:
        end = cue.end() + len(reply.after(cue.end()).partition("\n")[0])
        if not spans or spans[0][1] <= cue.start():
            # The cue takes in opening brackets, which may be the answer's own.
            spans = [(cue.start() + len(cue[0].rstrip("([ ")), end), (cue.end(), end)]
    for start, end in spans:
        [claim] = reply.weigh([Claim(spans[-1][0], end, ())])
        later = (
            phrases.RETRACTS,
            phrases.RETRACTS_LAST,
            phrases.RECONSIDERS,
            phrases.CUE,
        )
        if (
            claim.stance == Stance.STATED
            and "?" not in text[start:end]
            and not any(p.search(text, end) for p in later)
        ):
            yield text[start:end].strip()


def _in_context(reply: ReplyText, claim: Claim) -> Claim:
    after = reply.after(claim.end)
    if re.match(r"[」』\"]? ?(?:→|⇒|->)", after):
        return replace(claim, stance=Stance.DOUBTED)
    # Words left over beside a quotation, as in 「sun」or the wind, may be a second answer.
    if re.match(rf"[」』\"]?[ ,、(]{{0,2}}(?!から|/){phrases.EITHER}(?![a-z])", after):
        return replace(claim, values=(*claim.values, after[:20]))
    if (
        claim.stance == Stance.PASSING
        and reply.is_last(claim.end)
        and phrases.AFTER_ENDS_LINE.match(after)
    ):
        if not (
            phrases.NEGATES.search(reply.before(claim.start))
            or phrases.PONDERS.search(reply.before(claim.start))
        ):
            return replace(claim, stance=Stance.CONCLUDED)
    if (
        claim.named
        and claim.stance > Stance.DOUBTED
        and re.match(r" (?:is|are|was) ", after)
    ):
        return replace(claim, stance=Stance.CHOSEN)
    return claim
