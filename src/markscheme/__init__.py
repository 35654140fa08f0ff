"""Give multimodal models real exams, and mark them as an examiner would.

What `__all__` names is the public API. Every module is private.
"""

from typing import TYPE_CHECKING, Any

from markscheme.api import check, compare, demo, export, import_results, list_exams, mark, run, score, write_report
from markscheme.errors import InputError, MarkschemeError, StorageError
from markscheme.schema.prompt import Prompt

if TYPE_CHECKING:
    from markscheme.exams.check import Check
    from markscheme.schema.findings import Comparison
    from markscheme.schema.results import Attempt, Metric, RunScore, Scores

__all__ = [
    "Attempt",
    "Check",
    "Comparison",
    "InputError",
    "MarkschemeError",
    "Metric",
    "Prompt",
    "RunScore",
    "Scores",
    "StorageError",
    "check",
    "compare",
    "demo",
    "export",
    "import_results",
    "list_exams",
    "mark",
    "run",
    "score",
    "write_report",
]


def __getattr__(name: str) -> Any:
    """The result types load on first use, which keeps `markscheme --help` instant."""
    if name not in __all__:
        raise AttributeError(f"module 'markscheme' has no attribute '{name}'")
    from importlib import import_module

    module = {"Check": "exams.check", "Comparison": "schema.findings"}.get(name, "schema.results")
    return getattr(import_module(f"markscheme.{module}"), name)
