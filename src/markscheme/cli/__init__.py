"""The command line: one thin file for each command."""

import atexit
import gc
import logging
import signal
import sys
from contextlib import suppress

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
    runs,
    score,
    serve,
    table,
)
from markscheme.cli.streams import guarded_streams
from markscheme.errors import HungUp, InputError, MarkschemeError, log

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
app.command("runs")(runs.command)
app.command("compare")(compare.command)
app.command("table")(table.command)
app.command("report")(report.command)
app.command("serve")(serve.command)
app.command("agreement")(agreement.command)
app.command("audit")(audit.command)
app.command("build")(build.command)
app.command("export")(export.command)
app.command("import")(import_.command)

_LEVEL_LABELS = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}
_OPEN_FILES = 10_000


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


def _hang_up(*_: object) -> None:
    # The shell and the system may each send one.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    raise HungUp


def _stop_on_signals() -> None:
    """Has a scheduler's signal or a closed terminal save the calls in flight."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Windows has no SIGHUP, and nohup has asked for it to be ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _hang_up)


def _allow_many_open_files() -> None:
    """Raises the limit on them, since each run holds a lock and each call a socket."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < allowed < _OPEN_FILES:
            wanted = min(_OPEN_FILES, most) if most > 0 else _OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _run_command() -> None:
    try:
        app(prog_name="markscheme")
    finally:
        # A full disk may show only now.
        sys.stdout.flush()


def main() -> None:
    """Runs the command that the process was given, and exits with its code."""
    _stop_on_signals()
    _allow_many_open_files()
    log.handlers[:] = [_ToStandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False
    with guarded_streams():
        try:
            _run_command()
        except InputError as error:
            log.error(str(error))
            sys.exit(exit_codes.BAD_INPUT)
        except MarkschemeError as error:
            log.error(str(error))
            sys.exit(exit_codes.UNFINISHED)
        finally:
            # The process is about to end, and need not collect what the SDKs loaded.
            atexit.register(gc.freeze)
