"""The command line: one thin file for each command."""

import atexit
import gc
import io
import logging
import os
import signal
import sys

import typer

from markscheme.cli import (
    agreement,
    audit,
    build,
    check,
    compare,
    demo,
    exams,
    exit_codes,
    export,
    import_,
    mark,
    report,
    run,
    score,
    serve,
)
from markscheme.errors import InputError, MarkschemeError, log

app = typer.Typer(
    help="Give multimodal models real exams, and mark them as an examiner would.",
    add_completion=False,
    no_args_is_help=True,
    # Rich would triple the time that --help takes, and its tracebacks can show keys.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
# In the order in which --help lists them.
app.command("demo")(demo.command)
app.command("exams")(exams.command)
app.command("check")(check.command)
app.command("run")(run.command)
app.command("mark")(mark.command)
app.command("score")(score.command)
app.command("compare")(compare.command)
app.command("report")(report.command)
app.command("serve")(serve.command)
app.command("agreement")(agreement.command)
app.command("audit")(audit.command)
app.command("build")(build.command)
app.command("export")(export.command)
app.command("import")(import_.command)

_LEVEL_LABELS = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"markscheme {version('markscheme')}")
        raise typer.Exit


@app.callback()
def _options_before_the_command(
    version: bool = typer.Option(
        False,
        "--version",
        callback=_show_version,
        is_eager=True,
        help="Show the version.",
    ),
) -> None:
    pass


class _ToStandardError(logging.Handler):
    """Prints log messages, with "?" for any character that could steer a terminal.

    It looks the stream up each time, since a progress bar replaces it while shown.
    """

    def emit(self, record: logging.LogRecord) -> None:
        line = _LEVEL_LABELS.get(record.levelno, "")
        for char in record.getMessage():
            line += char if char.isprintable() or char.isspace() else "?"
        print(line, file=sys.stderr)


def _set_encodings() -> None:
    """Makes piped output UTF-8 whatever the locale. A terminal shows what it can."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace", newline="")


def main() -> None:
    """Runs the command that the process was given, and exits with its code."""
    _set_encodings()
    # A scheduler ends a job with SIGTERM. That should save the calls in flight, as
    # Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.handlers[:] = [_ToStandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="markscheme")
    except InputError as error:
        log.error(str(error))
        sys.exit(exit_codes.BAD_INPUT)
    except MarkschemeError as error:
        log.error(str(error))
        sys.exit(exit_codes.UNFINISHED)
    except BrokenPipeError:
        # The reader has gone, as `head` does, and the last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        # The process is about to end, and need not first collect what the SDKs loaded.
        atexit.register(gc.freeze)
