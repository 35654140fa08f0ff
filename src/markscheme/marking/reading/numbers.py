"""Reading one number, with its unit or currency, out of a reply."""

import re
from dataclasses import replace

from markscheme.marking.reading.claims import Claim, Reading
from markscheme.marking.reading.reply_text import ReplyText
from markscheme.marking.reading.shapes import ShortShape
from markscheme.marking.reading.working import result_of
from markscheme.notation import values
from markscheme.notation.decimals import without_digit_spaces
from markscheme.notation.values import DECIMAL, NUMBER

_NEARBY = 60
"""How many characters before a number are searched for the sum that it ends."""

_UNIT = (
    # "12%", "12 °C"
    r" ?(?:%|°(?: ?[CFNSEW](?![a-z]))?"
    # "12 square metres" and "12 m/s", but not "12 is"
    r"|(?:square |cubic |degrees )?"
    r"(?!(?:is|are|or|and|because|since|as|so|not|but|if|in|to|for|of|which|was|with"
    r"|then|more|less|fewer"
    r"|o[ur]?|oder|und|et|ist|est|es)\b)[A-Za-zΩμ]{1,14}(?:/[A-Za-z]{1,4})?(?:\^?[23])?"
    # The rest of "12 N m" and "12 m s^-1"
    r"(?:[ ·](?:[kcm]?[mgsNJ]|[KVWh]|mol)(?:\^-?\d)?(?![\w'=-]| =)){0,3}"
    # "12個", but not "12以外"
    r"|[ァ-ー一-鿿]{1,6}(?<!又)(?<!以外))"
)
# "12 cm". What goes on, as in "12π" and "12:30", is kept, so that it is not 12.
_AMOUNT = re.compile(
    rf"(?<![A-Za-z\d.^√±]){NUMBER}(?![\d^]|\.\d)(?P<unit>{_UNIT})?(?P<more>[π√]|:\d)?"
)
# The 3 and the 4 of "3 × 4".
_OPERATOR_AFTER = re.compile(r" ?[-+×*·/÷=] ?[\d(a-z√]")
_OPERATOR_BEFORE = re.compile(r"[\d)] ?[-+×*·/÷] ?\(?$")
_TERM_BEFORE = re.compile(r"[\d)] ?$")
# What leads up to the 12 in "3 × 4 = 12" and "x = 12".
_SUM_BEFORE = re.compile(
    r"(?:[\w.()√^ ]{1,12}[-+×*·/÷] ?){1,9}[\w.()√^]{1,12} ?= ?$"
    r"|(?<![A-Za-z])[A-Za-z] ?= ?$"
)
_STEP_BEFORE = re.compile(r"\b(?:step|case) $", re.I)
_STEP_AFTER = re.compile(r"[.)] \S")
_SECOND_STEP = re.compile(r"\n2[.)] ")
_MONTH_BEFORE = re.compile(r"\b[A-Z][a-z]{2,8} $")
_DAY_AND_MONTH = re.compile(r"\d\d? [A-Z][a-z]{2,8}")
_YEAR_AFTER = re.compile(r", \d{4}\b")
# The y of "2y + 1", but not the x of "2 x 3" or the m of "2 m + 3 m"
_VARIABLE = re.compile(r"(?<![A-Za-z])(?<!\d )[a-z](?![A-Za-z])(?<!\d[ghlms])")
_WORDS = re.compile(r"(?:[A-Za-z]{2,} )+")
# "minus 12", but not "15 minus 12"
_MINUS_BEFORE = re.compile(r"(?<![\d)] )\b(?:minus|negative) $", re.I)
# "more than 12"
_BOUND_BEFORE = re.compile(
    r"(?:[<>≤≥]|(?:more|less|fewer|greater) than|at (?:least|most)) ?$"
)
# "half of 12" and "the square root of 12"
_MODIFIER_BEFORE = re.compile(
    r"\b(?:twice|up to|plus de|más de|mehr als"
    r"|(?:half|third|quarter|(?:square|cube)(?: root)?|log|multiples?) of) $",
    re.I,
)
# "12 or more", "2 and a half", "two thirds" and "1 in 6"
_MODIFIER_AFTER = re.compile(
    r" (?:(?:or|and) (?:more|less|fewer|over|above|below|a half|a third|a quarter)"
    r"|hal(?:f|ves)|(?:third|quarter|fifth|tenth)s?|hundred|thousand|[mb]illion|dozen"
    r"|point [a-z]{3,5}|et demi"
    r"|(?:in|over) \d{1,3}(?=\.?$))\b",
    re.I,
)
_NUMBER_NAMES = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
# "There are twelve." and "It has twelve sides", but not "one of them" or "the one"
_NAME = re.compile(
    rf"(?<![\w-])(?<!the )(?<!this )({'|'.join(_NUMBER_NAMES)})(?![\w-]| of\b)", re.I
)


def read_number(reply: ReplyText, shape: ShortShape) -> Reading:
    """The number that a reply gives: one, none, or several for a hedge."""
    reply = ReplyText(
        without_digit_spaces(reply.source), reply.question, lift_money=True
    )
    in_question = set(re.findall(DECIMAL, shape.question))
    claims = []
    for amount in _AMOUNT.finditer(reply.text):
        if not (_is_operand(reply, amount) or _is_step_or_day(reply, amount)):
            claims.append(_claim(reply, amount, shape.question, in_question))
    # A number in words is mostly part of the prose, so it counts only with no other.
    if all(claim.weak for claim in claims):
        claims += _named_numbers(reply, shape.question)
        claims.sort(key=lambda claim: claim.start)
    return result_of(
        reply, [_with_modifiers(reply, each) for each in claims], lists=True
    )


def _with_modifiers(reply: ReplyText, claim: Claim) -> Claim:
    """The claim with any words that make it another number, as in "half of 12"."""
    before = _MODIFIER_BEFORE.search(reply.before(claim.start)[-_NEARBY:])
    after = _MODIFIER_AFTER.match(reply.after(claim.end))
    if not (before or after):
        return claim
    start = claim.start - len(before[0]) if before else claim.start
    end = claim.end + len(after[0]) if after else claim.end
    return replace(claim, start=start, end=end, values=(reply.text[start:end],))


def _named_numbers(reply: ReplyText, question: str) -> list[Claim]:
    in_question = {name.lower() for name in _NAME.findall(question)}
    claims = []
    for name in _NAME.finditer(reply.text):
        number = _NUMBER_NAMES.index(name[0].lower())
        weak = name[0].lower() in in_question or not reply.ends_sentence(name.end())
        start, end = name.span()
        if minus := _MINUS_BEFORE.search(reply.before(start)):
            start -= len(minus[0])
            number = -number
        claims.append(Claim(start, end, (str(number),), weak=weak))
    return claims


def _is_operand(reply: ReplyText, amount: re.Match[str]) -> bool:
    """Whether the amount is a term in a sum, and so no result."""
    if _OPERATOR_AFTER.match(reply.after(amount.end())) and "\n" not in amount[0]:
        return True
    before = reply.before(amount.start())[-_NEARBY:]
    # In "5 -3", the sign is an operator.
    if amount[0][0] in "-+" and _TERM_BEFORE.search(before):
        return True
    return bool(_OPERATOR_BEFORE.search(before))


def _is_step_or_day(reply: ReplyText, amount: re.Match[str]) -> bool:
    """As the 2 is in "Step 2:", in "May 2, 1990", and in a list's line "2. Add"."""
    before = reply.before(amount.start())
    after = reply.after(amount.end())
    if _STEP_BEFORE.search(before):
        return True
    if _MONTH_BEFORE.search(before) and _YEAR_AFTER.match(after):
        return True
    if _DAY_AND_MONTH.fullmatch(amount[0]) and re.match(r" \d{4}\b", after):
        return True
    starts_line = not before or before.endswith("\n")
    if not (starts_line and _STEP_AFTER.match(after)):
        return False
    return bool(_SECOND_STEP.search(reply.text))


def _currency(reply: ReplyText, amount: re.Match[str]) -> str:
    for position in range(amount.start(), amount.end() + 1):
        if currency := reply.currencies.get(position):
            return currency
    return ""


def _is_equation(reply: ReplyText, start: int, end: int, question: str) -> bool:
    """Whether a sum is the left of "x^2 + y^2 = 25", which gives no number.

    It does give one if the question asks for that sum, or as in "P = 2l + 2w = 20".
    """
    left = reply.text[start:end].rstrip("= ")
    if reply.before(start).rstrip().endswith("=") or not re.search(
        r"\w ?[-+] ?\w", left
    ):
        return False
    is_asked = left.replace(" ", "") in question.replace(" ", "")
    return bool(_VARIABLE.search(left)) and not is_asked


def _claim(
    reply: ReplyText, amount: re.Match[str], question: str, in_question: set[str]
) -> Claim:
    start, end = amount.span()
    before = reply.before(start)[-_NEARBY:]

    # The claim takes in its sum, so that "Answer: 3 × 4 = 12" announces the 12.
    ends_sum = _SUM_BEFORE.search(before)
    if ends_sum:
        lead = ends_sum[0].lstrip()
        start -= len(lead)
        if words := _WORDS.match(lead):
            start += words.end()

    value = amount[0]
    if ends_sum and _is_equation(reply, start, amount.start(), question):
        return Claim(start, end, (reply.text[start:end],))
    if minus := _MINUS_BEFORE.search(before):
        start -= len(minus[0])
        value = "-" + value
    value = values.priced(value, _currency(reply, amount))
    if bound := _BOUND_BEFORE.search(before):
        value = bound[0] + value

    # In "Half of 24 comes to 12", the 24 only repeats the question.
    number = amount[0].removesuffix(amount["unit"] or "")
    is_echo = not ends_sum and number in in_question
    return Claim(start, end, (value,), weak=is_echo and not reply.ends_sentence(end))
