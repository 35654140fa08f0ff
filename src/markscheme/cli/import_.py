from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from markscheme import api
from markscheme.cli import shared


def command(
    path: Annotated[Path, Argument(metavar="PATH", help="A folder of GenExam result files, or Gakucho run folders.")],
    out: shared.Out = Path(api.RESULTS),
    name: shared.Name = None,
    data: shared.Data = None,
    subset: Annotated[str | None, Option(metavar="NAME", help="What the folder should cover: mini or all.")] = None,
    subject: Annotated[
        str | None, Option(metavar="NAME", help="japanese, math or science, where ids do not tell.")
    ] = None,
    drawings: Annotated[Path | None, Option(metavar="DIR", help="The <id>.png drawings that were judged.")] = None,
    as_released: shared.AsReleased = False,
    as_json: shared.AsJson = False,
) -> None:
    """Bring in results made elsewhere. Calls no model.

    \b
    Example:
      markscheme import eval_results --drawings gen_imgs
    """
    scores = api.import_results(
        path, out=out, name=name, data=data, subset=subset, subject=subject, drawings=drawings, as_released=as_released
    )
    shared.finish(scores, as_json)
