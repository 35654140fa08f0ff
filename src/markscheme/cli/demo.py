from pathlib import Path

import markscheme
from markscheme.cli import options, printing
from markscheme.errors import log

_CAVEAT = (
    "These scores show the tool at work, and say little about the answers. "
    "SmolVLM-256M is a very weak judge: it\n"
    "passes many scoring points on a blank page. "
    "Use a strong judge for any number that you mean to publish.\n"
    "The student figures are made up."
)


def command(
    out: options.Out = Path("demo-results"),
) -> None:
    """Sit and mark the sample exams with a very small local model.

    \b
    Example:
      markscheme demo
    """
    log.info(
        "SmolVLM-256M sits the sample questions, then judges the sample drawings. "
        "It is a 0.5 GB download, once."
    )
    scores = markscheme.demo(out)
    try:
        printing.finish(scores, as_json=False)
    finally:
        print(f"{_CAVEAT}\n\nOpen the report in a browser: {out / 'report.html'}")
