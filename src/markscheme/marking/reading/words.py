"""Reading a word or phrase out of a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markscheme.marking.reading import phrases
from markscheme.marking.reading.blanks import blank_pattern
from markscheme.marking.reading.claims import Claim, Reading, Stance, weigh
from markscheme.marking.reading.final_answer import pick
from markscheme.marking.reading.joins import MOST_HEDGED, joining
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.shapes import ShortShape
from markscheme.notation.plain import Span, bare

# Lengths in characters.
_LONGEST_PHRASE = 120
_LONGEST_WHOLE_REPLY = 400
_SECOND_ANSWER_SHOWN = 20

_NOTHING = re.compile("(?!)")
_LINE = re.compile(r"[^\n。]{1,400}。?")
# 「太陽」, "Paris"
_QUOTED = re.compile(
    r"「([^「」\n]{1,120})」|『([^『』\n]{1,120})』|\"([^\"\n]{1,120})\""
)
_PHRASE_END = re.compile(
    # "Paris. It is ...", but not "St. Louis" or "J. Watt"
    r"\n|。|(?<!\b[A-Z])(?<!\b(?:St|Mt|Dr|Mr))\. |\.$|!|;(?! [^\s.]+\.?$)"
    # 太陽です
    r"|です|である|だ(?=[。\nと]|$)|でしょう|[とに]な(?:る|ります)|では(?:な|あり)"
    r"|じゃな|と(?:思|考え|書)|입니다|이다"
    # 太陽が入る
    r"|が(?:入[るり]|[当あ]てはま|正解|答え|正し|適切)"
    # "Paris, because ...", "Paris - the capital"
    r"|,? (?:because|since|which|as it|not)\b| [-—] (?=[^\W\d]{2}|[aI] )|$"
)
_COPULA = re.compile(
    # 光源は太陽
    r"(?<![でに又」])(?<!こと)(?<!また)(?<!もしく)(?<!あるい)は[、,]? ?|(?:→|⇒|->) ?"
    # The city is called Paris.    It is in Paris.    It was written by Hugo.
    r"|\b(?:is|are|was|were|[Ii]t's)(?: (?:more )?[a-z]{3,12}ly)?"
    r"(?: called| known as"
    r"| (?:[a-z]{3,12} )?(?:by|in|on|from|to)(?= (?:the )?[A-Z\d\"])"
    r"| written(?: as)?| spelled)? "
    # 月ではなく太陽
    r"|ではなく[、,]?"
    # 首都是北京    Die Hauptstadt ist Paris.
    r"|(?<![不还或但])是| (?:ist|est|es|é) "
)
# "**Explanation**" heads a part of the reply, and is no answer.
_HEADING = re.compile(
    r"#|(?:理由|解説|説明|根拠|補足|考え方|explanation|reason(?:ing)?|why|note)\b", re.I
)
# "Here is why:" and "It lies on the river Seine." are sentences, and no phrases.
_SENTENCE = re.compile(r"[:。]$|[^\x00-\x7f]ます|: ?\S|(?:\w+ ){5}\w+\.$")
# Therefore, Paris.
_OPENING_THEREFORE = re.compile(
    r"(?:したがって|よって|つまり|therefore|so|thus)[、, ]+", re.I
)
# In "Answer: のぞく → 除く", all that comes before 除く.
_UP_TO_ARROW = re.compile(r".*(?:→|⇒|->|:(?!\d) ?|=) ?")
# The rest of a word that is only partly stressed, as in **除**く and 太**陽**.
_WORD_TAIL = re.compile(
    r"\([ぁ-ん]{1,4}\)"
    r"|(?!です|である|だ|[はがをとかもやにの]|で[はし])[ぁ-ん]{1,3}(?![ぁ-ん])"
    r"|[一-鿿ァ-ー]{1,8}"
)
_WORD_HEAD = re.compile(r"[一-鿿ァ-ー]{1,8}$")
# In "「のぞく」→「除く」", the first is only what the question gave.
_ARROW_FOLLOWS = re.compile(r"[」』\"]? ?(?:→|⇒|->)")
# In "「sun」or the wind", the words after the quotation are a second answer.
_EITHER_FOLLOWS = re.compile(
    rf"[」』\"]?[ ,、(]{{0,2}}(?!から|/){phrases.EITHER}(?![a-z])"
)


@dataclass(frozen=True)
class _Stretch:
    """A stretch of the reply that could be the answer."""

    start: int
    end: int
    named: bool = False
    """The reply says what it is the answer to."""


def read_words(reply: ReplyText, shape: ShortShape) -> Reading:
    """The phrase given: one, none, or several for a hedge."""
    taken: set[int] = set()
    claims = []
    for stretch in _stretches(reply, shape):
        start, end = stretch.start, stretch.end
        phrase = reply.text[start:end].strip()
        if end - start > _LONGEST_PHRASE or not bare(phrase):
            continue
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            claims.append(Claim(start, end, (phrase,), named=stretch.named))
    claims.sort(key=lambda claim: claim.start)

    weighed = weigh(reply, _joined(reply, claims))
    in_context = [_in_context(reply, claim) for claim in weighed]
    chosen = pick(reply, in_context, free_text=True)
    if chosen is None:
        return Reading(passing=(_since_last_change(reply),))
    if phrases.REFUSES.search(chosen.values[0]):
        return Reading()
    # What explains a firm answer may name anything, the key included.
    around = _since_last_change(reply)
    start, _ = reply.sentence_at(chosen.start)
    _, end = reply.sentence_at(chosen.end - 1)
    if chosen.sure and chosen.stance >= Stance.ALONE:
        around = reply.text[chosen.start : chosen.end]
    elif chosen.stance >= Stance.CHOSEN:
        around = reply.text[start:end]
    return Reading(chosen.values, chosen.sure, passing=(around,))


def _since_last_change(reply: ReplyText) -> str:
    """The reply from its last "Answer:" on, or from where it last takes words back."""
    start = 0
    for cue in reply.cues:
        if cue["heading"]:
            start = cue.end()
    for pattern in (phrases.RETRACTS, phrases.RETRACTS_LAST):
        for words in pattern.finditer(reply.text, start):
            start = words.end()
    return reply.text[start:]


def _stretches(reply: ReplyText, shape: ShortShape) -> Iterator[_Stretch]:
    """The stretches that could be the answer, with the best evidence first."""
    # The blank's name, as in "①: 除く".
    naming = _NOTHING
    if shape.blank:
        link = r"[ )\]」】]{0,2}(?:に(?=は))?(?:[:=は→]| is\b)?[、,]?\s?"
        naming = re.compile(blank_pattern(shape.blank) + link)
    after_name = {match.end() for match in naming.finditer(reply.text)}

    for start, end in [*reply.boxed, *_quoted_or_stressed(reply, naming)]:
        # An opening quotation mark may stand between the name and the answer.
        yield _Stretch(start, end, start in after_name or start - 1 in after_name)

    after_cue = [cue.end() for cue in reply.cues]
    for position in after_cue + sorted(after_name):
        if naming.match(reply.text, position):
            continue
        start, end = _phrase_at(reply, position)
        if arrow := _UP_TO_ARROW.search(reply.text[start:end]):
            start += arrow.end()
        yield _Stretch(start, end, position in after_name)

    for line in _LINE.finditer(reply.text):
        if stretch := _in_line(reply, line):
            yield stretch


def _quoted_or_stressed(reply: ReplyText, naming: re.Pattern[str]) -> Iterator[Span]:
    text = reply.text
    spans = [match.span(match.lastindex or 1) for match in _QUOTED.finditer(text)]
    for start, end in reply.stressed:
        # "**Answer**:" is stressed, but is not the answer.
        is_cue = phrases.CUE.search(text, start, end + 2)
        if not (
            is_cue or _HEADING.match(text, start) or naming.match(text, start, end)
        ):
            spans.append((start, end))
    for start, end in spans:
        if head := _WORD_HEAD.search(reply.before(start)):
            start -= len(head[0])
        if tail := _WORD_TAIL.match(reply.after(end)):
            end += tail.end()
        yield start, end


def _phrase_at(reply: ReplyText, start: int) -> Span:
    rest = reply.after(start)
    end = _PHRASE_END.search(rest)
    phrase = rest[: end.start()] if end else ""
    return start, start + len(phrase.rstrip(" ,、>"))


def _in_line(reply: ReplyText, line: re.Match[str]) -> _Stretch | None:
    """What a line gives as an answer: one side of its last "is", or all of it."""
    if copulas := list(_COPULA.finditer(line[0])):
        start, end = _phrase_at(reply, line.start() + copulas[-1].end())
        subject = line[0][: copulas[-1].start()].strip()
        # In "Paris is the capital of France", it is the side that the question lacks.
        if subject.isascii() and len(subject) > 2:
            if reply.echo(reply.text[start:end]) > 0.5 > reply.echo(subject):
                return _Stretch(line.start(), line.start() + len(subject), named=True)
        return _Stretch(start, end)

    if _HEADING.match(line[0]):
        return None
    opener = _OPENING_THEREFORE.match(line[0]) or phrases.BEFORE_LINE.match(line[0])
    start, end = _phrase_at(reply, line.start() + (opener.end() if opener else 0))
    is_whole_reply = len(line[0]) == len(reply.text)
    if is_whole_reply or not _SENTENCE.search(reply.text[start:end]):
        return _Stretch(start, end)
    return None


def _joined(reply: ReplyText, claims: list[Claim]) -> list[Claim]:
    """Makes one claim with two values of "「太陽」か「月」" and "「太陽」、「月」"."""
    merged = claims[:1]
    for claim in claims[1:]:
        last = merged[-1]
        join = joining(reply, last.end, claim.start)
        gap = reply.text[last.end : claim.start]
        if join and (join != "comma" or re.fullmatch(r"」[,、]?「", gap)):
            values = last.values[:MOST_HEDGED] + claim.values
            merged[-1] = replace(last, end=claim.end, values=values)
        else:
            merged.append(claim)
    return merged


def _in_context(reply: ReplyText, claim: Claim) -> Claim:
    """The claim, after the rules that hold for phrases and not for labels."""
    before = reply.before(claim.start)
    after = reply.after(claim.end)
    if _ARROW_FOLLOWS.match(after):
        return replace(claim, stance=Stance.DOUBTED)
    if _EITHER_FOLLOWS.match(after):
        return replace(claim, values=(*claim.values, after[:_SECOND_ANSWER_SHOWN]))
    # They call the city "Paris".
    ends_reply = reply.is_last(claim.end) and phrases.AFTER_ENDS_LINE.match(after)
    if claim.stance == Stance.PASSING and ends_reply:
        if not (phrases.NEGATES.search(before) or phrases.PONDERS.search(before)):
            return replace(claim, stance=Stance.CONCLUDED)
    # Paris is the capital of France.
    if claim.named and claim.stance > Stance.DOUBTED:
        if re.match(r" (?:is|are|was) ", after):
            return replace(claim, stance=Stance.CHOSEN)
    return claim


def stated_whole(reply: ReplyText) -> Iterator[str]:
    """All of a short reply, and all that its last announcement gives.

    "Answer: to be or not to be" gives "to be or not to be", unless that is taken back.
    """
    text = reply.text
    if len(text) < _LONGEST_WHOLE_REPLY and "?" not in text:
        yield text

    spans = list(reply.boxed[-1:])
    if reply.cues:
        cue = reply.cues[-1]
        if not spans or spans[0][1] <= cue.start():
            end = cue.end() + len(reply.rest_of_line(cue.end()))
            # The cue takes in opening brackets, which may be the answer's own.
            before_brackets = cue.start() + len(cue[0].rstrip("([ "))
            spans = [(before_brackets, end), (cue.end(), end)]
    if spans and _stands(reply, *spans[-1]):
        for start, end in spans:
            if "?" not in text[start:end]:
                yield text[start:end].strip()


def _stands(reply: ReplyText, start: int, end: int) -> bool:
    """Whether this stretch is stated as the answer, and nothing later changes that."""
    (claim,) = weigh(reply, [Claim(start, end, ())])
    if claim.stance != Stance.STATED:
        return False
    changes = (
        phrases.RETRACTS,
        phrases.RETRACTS_LAST,
        phrases.RECONSIDERS,
        phrases.CUE,
    )
    if phrases.AFTER_OFFERS.match(reply.after(end)):
        return False
    return not any(pattern.search(reply.text, end) for pattern in changes)
