"""Importing a release's own files of replies, which the key then marks."""

from pathlib import Path

from markscheme.errors import InputError, log
from markscheme.exams.benchmark import ReplyFiles
from markscheme.exams.catalog import load_exam
from markscheme.exams.selection import select
from markscheme.runner.answer_sources import supplied_attempts
from markscheme.runner.figures import keep_figures
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.importing.saving import imported_info, save_run
from markscheme.schema.exam import Exam, Item
from markscheme.store.folder import Store


def import_replies(
    exam_name: str,
    kind: ReplyFiles,
    runs: dict[Path, list[Path]],
    options: ImportOptions,
) -> list[str]:
    """Makes each run on the sections that its files answer, and names the runs."""
    if options.name and len(runs) > 1:
        raise InputError(
            f"{options.path} holds {len(runs)} runs, and --name names one. "
            "Leave it out, or import them one at a time."
        )
    data = options.data or kind.copy_around(options.path)
    exam = load_exam(exam_name, data, options.as_released)
    subset = options.subset if exam.subsets and options.subset != "all" else None
    wanted = select(exam, subset, {}, None)
    by_run = {}
    for source, files in runs.items():
        replies = kind.read(files, exam, options.subject)
        sections = {kind.section(item) for item in wanted if item.id in replies}
        items = [item for item in wanted if kind.section(item) in sections]
        if not items:
            raise InputError(
                f"{files[0]} has no reply to {subset or exam_name}. "
                "Check it, and --subset."
            )
        answered = {item.id: replies[item.id] for item in items if item.id in replies}
        by_run[source] = items, answered
    if not options.as_released:
        log.warning(
            "These replies are marked by the corrected keys, "
            "though they may have answered the released prompts."
        )
    names = []
    with Store(options.out, create=True) as store:
        for source, (items, answered) in by_run.items():
            keep_figures(store.pictures, exam, items)
            info = imported_info(exam, source, subset or _subset_of(items, exam))
            attempts = supplied_attempts(answered, items, None, store.pictures)
            names.append(save_run(store, info, options.name, attempts).name)
    return names


def _subset_of(items: list[Item], exam: Exam) -> str | None:
    """The name of the subset that is just these items, if there is one."""
    ids = {item.id for item in items}
    for name, members in exam.subsets.items():
        if ids == set(members):
            return name
    return None
