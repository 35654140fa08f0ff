"""Levels of difficulty in their natural order, the easiest first."""

import re
import unicodedata
from collections.abc import Iterable

_WORDS_BY_LEVEL = (
    "trivial beginner introductory elementary 入門 入门",
    "easy easier simple basic low foundation fácil facile leicht "
    "易 易しい 简单 初級 基礎",
    "medium moderate middle normal average intermediate standard médio média medio "
    "moyen mittel 中 普通 中等 中級 標準",
    "hard harder difficult high higher challenging advanced difícil difficile schwer "
    "難 難しい 难 困难 上級 応用",
    "expert extreme hardest",
)
_LEVEL_OF_WORD = {
    word: level for level, words in enumerate(_WORDS_BY_LEVEL) for word in words.split()
}
_MIDDLE = _LEVEL_OF_WORD["medium"]
_INTENSIFIERS = {"very", "extra", "super", "muito", "muy", "très", "sehr"}


def _rank(name: str) -> tuple[int, float]:
    """Known words come first, then numbers as in "Level 10", then anything else."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    words = re.split(r"[\s_-]+", folded)
    levels = [_LEVEL_OF_WORD[word] for word in words if word in _LEVEL_OF_WORD]
    if levels:
        level = sum(levels) / len(levels)
        if _INTENSIFIERS.intersection(words):
            level += 0.5 if level > _MIDDLE else -0.5
        return 0, level
    if number := re.search(r"(?:^-)?\d+(?:\.\d+)?", folded):
        return 1, float(number[0])
    return 2, 0


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The levels, the easiest first. Those with no known order keep the exam's."""
    return sorted(names, key=_rank)
