"""Exams: listing, checking and building them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markscheme.api.given import (
    AnyPath,
    exam_name,
    optional,
)

if TYPE_CHECKING:
    from markscheme.exams.catalog import Listing
    from markscheme.exams.check import Check


def list_exams() -> list[Listing]:
    """The exams that are known by name."""
    from markscheme.exams.catalog import listings

    return listings()


def check(exam: AnyPath, *, data: AnyPath | None = None, as_released: bool = False) -> Check:
    """An exam's items, defects and corrections."""
    from markscheme.exams.catalog import open_exam
    from markscheme.exams.check import check_exam

    return check_exam(open_exam(exam_name(exam), optional(data), as_released))
