"""The forms in which a word or a phrase is compared with the key."""

import re

from markscheme.notation.plain import bare, comparable

YES_OR_NO = ("yes", "no", "true", "false")

# "Paris (the capital)", but not "f(x)" or "2 (x + 1)"
_GLOSS = re.compile(r"(?: |(?<![A-Za-z\d)/^]))\(([^()+=]*)\)")
# "Paris or Lyon", 太陽か月
_HEDGE = re.compile(
    r"\bor\b|または|又は|もしくは|あるいは|どちらか|いずれか"
    r"|[^\x00-\x7fぁ-ん]か[、,]?[^\x00-\x7fぁ-ん]",
    re.I,
)
_CLAUSE_END = re.compile(r"[,.;:!] | [-—] ")
# "Yes, but only in winter"
_QUALIFIES = re.compile(
    r"\b(?:or|but|yes|no|true|false|maybe|unless|if|wait|actually)\b", re.I
)
# "the sun", but not "a b"
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w\w)", re.I)


def opening_yes_or_no(phrase: str, key: str) -> str:
    """The phrase, or just its first word if it is like a plain "Yes, it is"."""
    word, *rest = _CLAUSE_END.split(phrase, maxsplit=1)
    if bare(key) not in YES_OR_NO or bare(word) not in YES_OR_NO:
        return phrase
    return phrase if _QUALIFIES.search("".join(rest)) else word


def of_one_closed_set(answer: str, key: str) -> bool:
    """Whether two words that differ must differ in meaning, as "yes" and "no" do."""
    pair = {bare(answer), bare(key)}
    if pair in ({"yes", "no"}, {"true", "false"}):
        return True
    # Labels of options that only a figure shows
    return all(re.fullmatch("[a-h]", word) for word in pair)


def is_hedge(phrase: str) -> bool:
    return bool(_HEDGE.search(phrase))


def writings(phrase: str, match_case: bool) -> list[str]:
    """The phrase in normal form: with what its brackets hold, and then without."""
    forms = [phrase]
    if not is_hedge(phrase):
        forms.append(_GLOSS.sub("", phrase))
    return [comparable(_ARTICLE.sub("", form.strip()), match_case) for form in forms]


def glosses(phrase: str) -> list[str]:
    """What the phrase's brackets hold."""
    return _GLOSS.findall(phrase)
