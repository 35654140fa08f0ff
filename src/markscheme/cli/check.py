import typer

import markscheme
from markscheme.cli import exit_codes, options, parsing
from markscheme.errors import log


def command(
    exam: options.ExamName,
    data: options.Data = None,
    as_released: options.AsReleased = False,
    column: options.Columns = None,
    as_json: options.AsJson = False,
) -> None:
    """Validate an exam, and list its items, defects and corrections.

    \b
    Example:
      markscheme check my-exam.csv
    """
    from markscheme.report.terminal.exams import show_check

    columns = parsing.filters(column, "--column")
    found = markscheme.check(exam, data=data, as_released=as_released, columns=columns)
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        show_check(found)
    for problem in found.problems:
        if problem.blocking:
            log.error(f"The exam cannot be sat as it is. {problem.message}")
            raise typer.Exit(exit_codes.BAD_INPUT)
