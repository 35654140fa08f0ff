"""Importing a release's own files of replies, which the key then marks."""

from pathlib import Path

from markscheme.errors import InputError, log
from markscheme.exams.benchmark import ReplyFiles
from markscheme.exams.catalog import load_exam
from markscheme.runner.answer_sources import supplied_attempts
from markscheme.runner.figures import keep_figures
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.importing.saving import imported_info, save_run
from markscheme.store.folder import Store


def import_replies(
    exam_name: str, kind: ReplyFiles, files: list[Path], options: ImportOptions
) -> list[str]:
    """Makes a run of each file, on the subjects that it answers, and names the runs."""
    if options.name and len(files) > 1:
        raise InputError(
            f"{options.path} holds {len(files)} runs, and --name names one. "
            "Import them one at a time."
        )
    exam = load_exam(exam_name, options.data, options.as_released)
    replies_by_file = {file: kind.read(file, exam, options.subject) for file in files}
    if not options.as_released:
        log.warning(
            "These replies are marked by the corrected keys, "
            "though they may have answered the released prompts."
        )
    names = []
    with Store(options.out, create=True) as store:
        for file, replies in replies_by_file.items():
            subjects = {item.subject for item in exam.items if item.id in replies}
            items = [item for item in exam.items if item.subject in subjects]
            keep_figures(store.pictures, exam, items)
            info = imported_info(exam, kind.run_path(file))
            attempts = supplied_attempts(replies, items, None, store.pictures)
            names.append(save_run(store, info, options.name, attempts).name)
    return names
