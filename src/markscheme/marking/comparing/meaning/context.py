"""What one comparison knows beside its two texts."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markscheme.marking.comparing.meaning.algebra import Algebra


class NeedsAlgebra(Exception):
    """The comparison cannot go on without SymPy, so the worker must do it."""


@dataclass(frozen=True)
class Context:
    question: str
    """Tidied, as the answer and the key are."""
    tolerance: Fraction
    sympy: "Algebra | None" = None
    """Only the worker process has it."""

    @property
    def algebra(self) -> "Algebra":
        if self.sympy is None:
            raise NeedsAlgebra
        return self.sympy

    def asks(self, pattern: str) -> bool:
        """Whether the question has these words, in either case."""
        return re.search(pattern, self.question, re.I) is not None
