"""Earlier work, brought into a results folder with no new call."""

from dataclasses import replace
from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.catalog import BENCHMARKS
from markscheme.runner.importing import inspect_logs
from markscheme.runner.importing.folders import import_folder, results_folder_at
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.importing.replies import import_replies
from markscheme.runner.importing.unknown import not_importable
from markscheme.runner.importing.verdicts import import_verdicts


def import_path(options: ImportOptions) -> list[str]:
    """Imports whatever kind of results the path holds. Returns the runs' names."""
    if published := _published_replies(options):
        options = replace(options, path=published)
    path = options.path
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if folder := results_folder_at(path):
        return import_folder(folder, options)
    if logs := inspect_logs.find_logs(path):
        return inspect_logs.import_logs(logs, options)

    # Each kind is recognised from the files alone, since loading an exam downloads it.
    for exam_name, benchmark in BENCHMARKS.items():
        if reply_files := benchmark.reply_files:
            if found := reply_files.find(path):
                return import_replies(exam_name, reply_files, found, options)
    for exam_name, benchmark in BENCHMARKS.items():
        if verdict_files := benchmark.verdict_files:
            if verdicts := verdict_files.read(path):
                return [import_verdicts(exam_name, verdict_files, verdicts, options)]
    raise not_importable(path)


def _published_replies(options: ImportOptions) -> Path | None:
    """Where a release keeps its authors' replies, if the path is a benchmark's name."""
    benchmark = BENCHMARKS.get(str(options.path))
    if benchmark is None or options.path.exists():
        return None
    files = benchmark.reply_files
    if files and (found := files.published(options.data)):
        return found
    raise InputError(
        f"The release of {options.path} has no replies to import. "
        "Give the path of your own."
    )
