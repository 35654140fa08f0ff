"""Answer types, conditions and examples in the JSON of Japan's national assessment.

Gakucho's items have this form, and `build` takes it as a key.
"""

import re
from typing import Any

from markscheme.exams.answer_types import BLANK_TYPE_ID, OTHER_TYPE_ID

_ROLES = {BLANK_TYPE_ID: "blank", OTHER_TYPE_ID: "other"}
# The note that ends an example and names its answer type: （解答類型２）
_TYPE_NOTE = re.compile(r"\s*（解答類型([0-9０-９]+)）\s*$")


def _answer_type(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": row["type_id"],
        "text": row["answer_type"],
        "correct": row["correct"],
        "percent": row["response_rate_percent"],
        "role": _ROLES.get(row["type_id"], "named"),
    }


def _example(text: str, correct: bool) -> dict[str, Any]:
    note = _TYPE_NOTE.search(text)
    return {
        "text": _TYPE_NOTE.sub("", text),
        "correct": correct,
        "type": int(note[1]) if note else None,
    }


def _examples(record: dict[str, Any]) -> list[dict[str, Any]]:
    examples = []
    for name, correct in (("correct_examples", True), ("incorrect_examples", False)):
        for text in record.get(name) or ():
            if text:
                examples.append(_example(text, correct))
    return examples


def scoring_fields(
    record: dict[str, Any], types: list[dict[str, Any]]
) -> dict[str, Any]:
    """Fields of an item, from what the release's items and scoring files both have."""
    return {
        "types": [_answer_type(row) for row in types],
        "conditions": record.get("correct_condition") or "",
        "examples": _examples(record),
    }
