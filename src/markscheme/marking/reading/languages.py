"""Which language a reply or a question is in."""

import re
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from markscheme.marking.reading.vocabulary import VOCABULARIES
from markscheme.notation.decimals import writes_decimal_comma

_KNOWN = {"en", "ja", *VOCABULARIES}
_LONGEST_SAMPLE = 600
_CONFIDENT = 0.5
_WITHIN_REACH = 4
"""A few words fit many languages. One that is this many times less likely may be it."""

# Kana, Chinese characters or Hangul, which only languages that we know are written in
_KNOWN_SCRIPT = re.compile("[ぁ-ヺ一-鿿가-힣]")
# Letters after the Greek block, such as Cyrillic, Arabic and Thai. Maths uses Greek.
_OTHER_SCRIPT = re.compile("[\u0400-\u10ff]")
_WORD = re.compile(r"[^\W\d_]{2,}")

_LOADING = Lock()
"""The model is large, and two threads that need it together must not each load it."""


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@lru_cache(maxsize=256)
def _likeliest(sample: str) -> list[tuple[str, float]]:
    """Languages with their probabilities, the likeliest first."""
    with _LOADING:
        identifier = _identifier()
    ranked: list[tuple[str, float]] = identifier.rank(sample)
    return ranked


def _sample(text: str) -> str:
    """The text's words, without its numbers and formulas."""
    return " ".join(_WORD.findall(text[-_LONGEST_SAMPLE:]))


def is_understood(prose: str, question: str) -> bool:
    """Whether the rules know the words by which this prose could reject an answer."""
    sample = _sample(prose)
    if not sample or _KNOWN_SCRIPT.search(sample):
        return True
    if _OTHER_SCRIPT.search(sample):
        return False
    ranked = _likeliest(sample)
    if ranked[0][1] < _CONFIDENT and not _KNOWN_SCRIPT.search(question):
        # Too few words to tell by, and a reply is mostly in the question's language.
        ranked = _likeliest(f"{_sample(question)} {sample}")
    best_known = max(chance for language, chance in ranked if language in _KNOWN)
    return best_known * _WITHIN_REACH >= ranked[0][1]


def has_decimal_comma(language: str, question: str) -> bool:
    """Whether an item's numbers may be written like 2,5.

    An exam that names no language counts as English, so then the question decides.
    """
    if language != "en":
        return writes_decimal_comma(language)
    likeliest, chance = _likeliest(_sample(question))[0]
    return chance >= _CONFIDENT and writes_decimal_comma(likeliest)
