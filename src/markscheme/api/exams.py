"""Exams: listing, checking and building them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from markscheme.api.arguments import (
    CONCURRENCY,
    AnyPath,
    exam_name,
    names,
    optional,
    path_of,
)
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.exams.catalog import Listing
    from markscheme.exams.check import Check
    from markscheme.schema.results import Built


def list_exams() -> list[Listing]:
    """The exams that are known by name."""
    from markscheme.exams.catalog import listings

    return listings()


def check(
    exam: AnyPath, *, data: AnyPath | None = None, as_released: bool = False
) -> Check:
    """An exam's items, defects and corrections."""
    from markscheme.exams.catalog import open_exam
    from markscheme.exams.check import check_exam

    return check_exam(open_exam(exam_name(exam), optional(data), as_released))


def build(
    source: AnyPath,
    *,
    to: AnyPath,
    key: AnyPath | None = None,
    model: str | None = None,
    judge: str | None = None,
    subject: str | None = None,
    taxonomy: AnyPath | None = None,
    language: str | None = None,
    format: str = "exam",
    model_options: Mapping[str, Any] | None = None,
    judge_options: Mapping[str, Any] | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float | None = None,
    max_cost: float | None = None,
    batch: bool = False,
    progress: bool = True,
) -> Built:
    """Drafts an exam from a PDF, Markdown, a sheet or images. With `format="genexam"`, writes an exam in that layout."""
    from markscheme.authoring.building import BuildOptions, build_exam, convert
    from markscheme.runner.options import CallOptions

    if format not in ("exam", "genexam"):
        raise InputError(f"--format must be exam or genexam, not '{format}'.")
    if format == "genexam":
        if model or key:
            raise InputError(
                "--format genexam takes an exam that is built already. Build it first, then give its folder."
            )
        return convert(path_of(source), path_of(to))
    call_options = CallOptions(
        names(judge or ()),
        judge_options or {},
        concurrency,
        timeout,
        max_cost,
        batch,
        False,
        progress,
    )
    given = (
        optional(key),
        subject,
        optional(taxonomy),
        language,
        model,
        model_options or {},
    )
    return build_exam(BuildOptions(path_of(source), path_of(to), *given, call_options))
