"""A bank's cells, which may be text, numbers, lists, or lists written out as text."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress
from typing import Any

from markscheme.exams.fields import Defect
from markscheme.files.cells import LostCell
from markscheme.schema.base import storable

# 'a cat', or "it's"
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.S)
# What \alpha, \beta, \frac and \vec start with, once they are read as escapes
_LOST_LATEX = re.compile("[\a\b\f\v]")


def text_of(cell: Any) -> str:
    """A cell as text. Raises Defect where it holds no single value."""
    if isinstance(cell, LostCell):
        raise Defect("field", "", str(cell))
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list | dict | bytes):
        message = "a cell that should be text holds a list or an object. Make it text."
        raise Defect("field", "", message)
    return storable(str(cell)).strip()


def _unquoted(quoted: str) -> str:
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError):
        text: str = ast.literal_eval(quoted.replace("\n", "\\n"))
        if not _LOST_LATEX.search(text):
            return text
    # Its backslashes were typed singly, and are meant as they stand.
    return quoted[1:-1]


def as_value(cell: Any) -> Any:
    """The list or object that a cell writes out, or else the cell as it is.

    Python, NumPy and JSON each write a list in their own way, and NumPy with no commas.
    """
    text = cell.strip() if isinstance(cell, str) else ""
    if not text.startswith(("[", "{")):
        return cell
    if re.fullmatch(r"\[[\s,]*\]", _QUOTED.sub("", text)):
        with suppress(ValueError):
            if not _LOST_LATEX.search("".join(listed := json.loads(text))):
                return listed
        return [_unquoted(quoted) for quoted in _QUOTED.findall(text)]
    for parse in (json.loads, ast.literal_eval):
        unreadable = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
        with warnings.catch_warnings(action="ignore"), suppress(*unreadable):
            return parse(text)
    return cell
