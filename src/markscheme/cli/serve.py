from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import markscheme
from markscheme.api import arguments
from markscheme.cli import options
from markscheme.errors import log


def command(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="A results folder, or an exam's folder.")
    ] = Path(arguments.RESULTS),
    run: options.Runs = None,
    sample: options.Sample = arguments.SAMPLE,
    seed: options.Seed = 0,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS", help="Any but loopback needs the token that is printed."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="N", help="0 takes any that is free.")
    ] = arguments.PORT,
) -> None:
    """Browse results, mark by hand, settle doubts and review drafts, in a browser.

    \b
    Example:
      markscheme serve results --sample 50
    """
    with markscheme.serve(
        folder, run=run or (), sample=sample, seed=seed, host=host, port=port
    ) as server:
        print(server.url, flush=True)
        log.info(
            "Open that address in a browser. "
            "Everything is saved as it is done, and Ctrl-C stops the server."
        )
        server.wait()
