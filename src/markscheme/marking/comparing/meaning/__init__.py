"""Whether two mathematical answers mean the same.

Each text is tidied, read as a shape, and compared by the rule for the two sorts. That
is tried in this process first. Where it needs SymPy, a worker process does it again,
within limits of time and memory.
"""

from fractions import Fraction
from functools import lru_cache

from markscheme import limits
from markscheme.marking.comparing.meaning.compare_texts import compare_texts
from markscheme.marking.comparing.meaning.context import Context, NeedsAlgebra
from markscheme.marking.comparing.meaning.likeness import Likeness
from markscheme.marking.comparing.meaning.process import compare_in_worker
from markscheme.marking.comparing.meaning.recognising import looks_like_maths
from markscheme.notation.formulas import tidy

__all__ = ["Likeness", "compare_by_meaning", "looks_like_maths"]


def compare_by_meaning(
    answer: str, key: str, *, question: str = "", tolerance: float = 0
) -> Likeness:
    """Compares what a reply states with a key, each as LaTeX, ASCII or Unicode.

    `tolerance` is how far apart two numbers may be. Raises MarkschemeError if SymPy is
    needed and cannot run.
    """
    if max(len(answer), len(key)) > limits.MATHS_CHARS:
        return "same" if answer == key else "probably_different"
    # What a long question asks for is at its end.
    return _compare(answer, key, question[-limits.MATHS_CHARS :], tolerance)


@lru_cache(maxsize=16_384)
def _compare(answer: str, key: str, question: str, tolerance: float) -> Likeness:
    context = Context(tidy(question), Fraction(str(tolerance)))
    try:
        return compare_texts(answer, key, context)
    except NeedsAlgebra:
        return compare_in_worker(answer, key, context)
