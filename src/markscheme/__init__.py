"""Give multimodal models real exams, and mark them as an examiner would.

What `__all__` names is the public API. Every module is private.
"""

from typing import TYPE_CHECKING, Any

from markscheme.api.exams import build, check, list_exams
from markscheme.api.import_export import export, import_results
from markscheme.api.results import agreement, compare, score, write_report
from markscheme.api.run import audit, demo, mark, run
from markscheme.api.serving import serve
from markscheme.errors import InputError, MarkschemeError, StorageError
from markscheme.schema.prompt import Prompt

if TYPE_CHECKING:
    from markscheme.exams.check import Check
    from markscheme.schema.findings import Comparison
    from markscheme.schema.results import Attempt, Built, Metric, RunScore, Scores
    from markscheme.schema.trust import Agreement, Audit
    from markscheme.web.server import Server

__all__ = [
    "Agreement",
    "Attempt",
    "Audit",
    "Built",
    "Check",
    "Comparison",
    "InputError",
    "MarkschemeError",
    "Metric",
    "Prompt",
    "RunScore",
    "Scores",
    "Server",
    "StorageError",
    "agreement",
    "audit",
    "build",
    "check",
    "compare",
    "demo",
    "export",
    "import_results",
    "list_exams",
    "mark",
    "run",
    "score",
    "serve",
    "write_report",
]


_MODULES = {
    "Agreement": "schema.trust",
    "Audit": "schema.trust",
    "Check": "exams.check",
    "Comparison": "schema.findings",
    "Server": "web.server",
}


def __getattr__(name: str) -> Any:
    """The result types load on first use, which keeps `markscheme --help` instant."""
    if name not in __all__:
        raise AttributeError(f"module 'markscheme' has no attribute '{name}'")
    from importlib import import_module

    module = _MODULES.get(name, "schema.results")
    return getattr(import_module(f"markscheme.{module}"), name)
