"""Answer types, conditions and examples in the JSON of Japan's national assessment.

Gakucho's items have this form, and `build` takes it as a key.
"""

import re
from typing import Any

_TYPE_NOTE = re.compile(r"\s*（解答類型([0-9０-９]+)）\s*$")


def _example(text: str, correct: bool) -> dict[str, Any]:
    note = _TYPE_NOTE.search(text)
    return {
        "text": _TYPE_NOTE.sub("", text),
        "correct": correct,
        "type": int(note[1]) if note else None,
    }


def scoring_fields(
    record: dict[str, Any], types: list[dict[str, Any]]
) -> dict[str, Any]:
    """The part of a record that the release's items and its scoring files share."""
    return {
        "types": [
            {
                "id": row["type_id"],
                "text": row["answer_type"],
                "correct": row["correct"],
                "percent": row["response_rate_percent"],
                "role": {0: "blank", 99: "other"}.get(row["type_id"], "named"),
            }
            for row in types
        ],
        "conditions": record.get("correct_condition") or "",
        "examples": [
            _example(example, correct)
            for name, correct in (
                ("correct_examples", True),
                ("incorrect_examples", False),
            )
            for example in record.get(name) or ()
            if example
        ],
    }
