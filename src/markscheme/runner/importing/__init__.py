"""Earlier work, brought into a results folder with no new call."""

from markscheme.errors import InputError
from markscheme.exams.catalog import BENCHMARKS
from markscheme.runner.importing import inspect_logs
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.importing.replies import import_replies
from markscheme.runner.importing.verdicts import import_verdicts


def import_path(options: ImportOptions) -> list[str]:
    """Imports whatever kind of results the path holds. Returns the runs' names."""
    path = options.path
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if logs := inspect_logs.find_logs(path):
        return inspect_logs.import_logs(logs, options)

    looked_for: list[str] = []
    for exam_name, benchmark in BENCHMARKS.items():
        if reply_files := benchmark.reply_files:
            if found := reply_files.find(path):
                return import_replies(exam_name, reply_files, found, options)
            looked_for.append(reply_files.name)
    # Any single file could be a verdict, so these come last.
    for exam_name, benchmark in BENCHMARKS.items():
        if verdict_files := benchmark.verdict_files:
            if verdicts := verdict_files.read(path):
                return [import_verdicts(exam_name, verdict_files, verdicts, options)]
            looked_for.append(verdict_files.name)
    raise InputError(
        f"{path} holds no {', '.join(sorted(looked_for))} or Inspect log. "
        "Give a folder that does."
    )
