"""Give multimodal models real exams, and mark them as an examiner would.

What `__all__` names is the public API. Every module is private.
"""

from typing import TYPE_CHECKING, Any

from markscheme.api import check, demo, export, import_results, list_exams, mark, run, score
from markscheme.errors import InputError, MarkschemeError, StorageError
from markscheme.schema.prompt import Prompt

if TYPE_CHECKING:
    from markscheme.exams.check import Check
    from markscheme.schema.results import Attempt, Metric, RunScore, Scores

__all__ = [
    "Attempt",
    "Check",
    "InputError",
    "MarkschemeError",
    "Metric",
    "Prompt",
    "RunScore",
    "Scores",
    "StorageError",
    "check",
    "demo",
    "export",
    "import_results",
    "list_exams",
    "mark",
    "run",
    "score",
]


def __getattr__(name: str) -> Any:
    """The result types load on first use, which keeps `markscheme --help` instant."""
    if name not in __all__:
        raise AttributeError(f"module 'markscheme' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("markscheme.exams.check" if name == "Check" else "markscheme.schema.results"), name)
