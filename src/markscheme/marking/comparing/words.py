"""The forms in which a word or a phrase is compared with the key."""

import re

from markscheme.notation.plain import bare, comparable

_GLOSS = re.compile(r"(?: |(?<![A-Za-z\d)/^]))\(([^()+=]*)\)")


_YES_OR_NO = ("yes", "no", "true", "false")


_HEDGE = re.compile(
    r"\bor\b|または|又は|もしくは|あるいは|どちらか|いずれか|[^\x00-\x7fぁ-ん]か[、,]?[^\x00-\x7fぁ-ん]",
    re.I,
)


def opening_yes_or_no(phrase: str, key: str) -> str:
    """To a question that takes yes or no, 'Yes, it is' is yes."""
    word, rest = [*re.split(r"[,.;:!] | [-—] ", phrase, maxsplit=1), ""][:2]
    plainly = not re.search(
        r"\b(?:or|but|yes|no|true|false|maybe|unless|if|wait|actually)\b", rest, re.I
    )
    return (
        word
        if plainly and bare(word) in _YES_OR_NO and bare(key) in _YES_OR_NO
        else phrase
    )


def is_hedge(phrase: str) -> bool:
    return bool(_HEDGE.search(phrase))


def writings(phrase: str, match_case: bool) -> list[str]:
    """The phrase in normal form with its brackets opened, then without what they hold."""
    forms = [phrase] if is_hedge(phrase) else [phrase, _GLOSS.sub("", phrase)]
    return [
        comparable(
            re.sub(r"^(?:the|an?) (?=\w\w)", "", form.strip(), flags=re.I), match_case
        )
        for form in forms
    ]


def glosses(phrase: str) -> list[str]:
    return _GLOSS.findall(phrase)
