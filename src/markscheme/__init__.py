"""Give multimodal models real exams, and mark them as an examiner would.

What `__all__` names is the public API. Every module is private.
"""

from typing import TYPE_CHECKING, Any

from markscheme.api.audit import audit
from markscheme.api.exams import build, check, list_exams, load_exam
from markscheme.api.import_export import export, import_results
from markscheme.api.results import agreement, compare, score, write_report
from markscheme.api.run import demo, mark, run
from markscheme.api.runs import runs
from markscheme.api.serving import serve
from markscheme.api.table import table
from markscheme.errors import InputError, MarkschemeError, StorageError
from markscheme.schema.prompt import Prompt

if TYPE_CHECKING:
    from markscheme.api.exam_items import ExamItem, Marked
    from markscheme.api.in_memory import LoadedExam
    from markscheme.exams.check import Check
    from markscheme.schema.findings import Comparison
    from markscheme.schema.results import (
        Attempt,
        Built,
        Metric,
        RunListing,
        RunScore,
        Scores,
    )
    from markscheme.schema.tables import Table
    from markscheme.schema.trust import Agreement, Audit
    from markscheme.web.server import Server

__all__ = [
    "Agreement",
    "Attempt",
    "Audit",
    "Built",
    "Check",
    "Comparison",
    "ExamItem",
    "InputError",
    "LoadedExam",
    "Marked",
    "MarkschemeError",
    "Metric",
    "Prompt",
    "RunListing",
    "RunScore",
    "Scores",
    "Server",
    "StorageError",
    "Table",
    "agreement",
    "audit",
    "build",
    "check",
    "compare",
    "demo",
    "export",
    "import_results",
    "list_exams",
    "load_exam",
    "mark",
    "run",
    "runs",
    "score",
    "serve",
    "table",
    "write_report",
]


_MODULE_OF_TYPE = {
    "Agreement": "markscheme.schema.trust",
    "Attempt": "markscheme.schema.results",
    "Audit": "markscheme.schema.trust",
    "Built": "markscheme.schema.results",
    "Check": "markscheme.exams.check",
    "Comparison": "markscheme.schema.findings",
    "ExamItem": "markscheme.api.exam_items",
    "LoadedExam": "markscheme.api.in_memory",
    "Marked": "markscheme.api.exam_items",
    "RunListing": "markscheme.schema.results",
    "Metric": "markscheme.schema.results",
    "RunScore": "markscheme.schema.results",
    "Scores": "markscheme.schema.results",
    "Server": "markscheme.web.server",
    "Table": "markscheme.schema.tables",
}


def __getattr__(name: str) -> Any:
    """A result type, loaded on first use so that `markscheme --help` is instant."""
    if name not in _MODULE_OF_TYPE:
        raise AttributeError(f"module 'markscheme' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module(_MODULE_OF_TYPE[name]), name)
