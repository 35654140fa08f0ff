from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options, printing


def command(
    path: Annotated[
        Path,
        Argument(
            metavar="PATH",
            help=(
                "Another results folder, GenExam result files, Gakucho run folders, "
                "IgakuQA replies, Inspect logs, or a sheet of marks. "
                "'igakuqa' is its published replies."
            ),
        ),
    ],
    out: options.Out = Path(arguments.RESULTS),
    name: options.Name = None,
    data: options.Data = None,
    subset: Annotated[
        str | None,
        Option(
            metavar="NAME", help="What the folder should cover: mini, all or a year."
        ),
    ] = None,
    subject: Annotated[
        str | None,
        Option(
            metavar="NAME", help="japanese, math or science, where ids do not tell."
        ),
    ] = None,
    drawings: Annotated[
        Path | None,
        Option(metavar="DIR", help="The <id>.png drawings that were judged."),
    ] = None,
    as_released: options.AsReleased = False,
    full: options.Full = False,
    as_json: options.AsJson = False,
) -> None:
    """Bring in results made elsewhere. Calls no model.

    \b
    Example:
      markscheme import eval_results --drawings gen_imgs
    """
    scores = markscheme.import_results(
        path,
        out=out,
        name=name,
        data=data,
        subset=subset,
        subject=subject,
        drawings=drawings,
        as_released=as_released,
    )
    printing.finish(scores, as_json, full)
