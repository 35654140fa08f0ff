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
for module in (
    demo,
    exams,
    check,
    run,
    mark,
    score,
    compare,
    report,
    serve,
    agreement,
    audit,
    build,
    export,
    import_,
):
    app.command(module.__name__.rpartition(".")[2].rstrip("_"))(module.command)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"markscheme {version('markscheme')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


class _ToStandardError(logging.Handler):
    """Looks the stream up each time, since a progress bar replaces it while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        text = "".join(
            c if c.isprintable() or c.isspace() else "?" for c in record.getMessage()
        )
        label = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(
            record.levelno, ""
        )
        print(label + text, file=sys.stderr)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # JSON and CSV are UTF-8 whatever the locale, and a terminal shows what it can.
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8",
                errors="replace",
                newline="",
            )
    # A scheduler ends a job with SIGTERM, which should save the calls in flight as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.handlers[:] = [_ToStandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="markscheme")
    except MarkschemeError as error:
        log.error(str(error))
        sys.exit(2 if isinstance(error, InputError) else 3)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        # The process is about to end, and need not first collect all that the SDKs loaded.
        atexit.register(gc.freeze)
