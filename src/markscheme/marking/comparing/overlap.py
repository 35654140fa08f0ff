"""How much two texts overlap."""

from collections import Counter

from markscheme.notation.plain import bare


def char_f1(given: str, reference: str) -> float:
    """F1 over two texts' characters, counted with their repeats, in `bare` form."""
    given_chars = Counter(bare(given))
    reference_chars = Counter(bare(reference))
    shared = (given_chars & reference_chars).total()
    if not shared:
        return 0.0
    return 2 * shared / (given_chars.total() + reference_chars.total())
