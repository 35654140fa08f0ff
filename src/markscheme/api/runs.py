"""Looking after the runs of a results folder."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from markscheme.api.arguments import RESULTS, AnyPath, path_of
from markscheme.errors import InputError

if TYPE_CHECKING:
    from markscheme.schema.results import RunListing


def runs(
    folder: AnyPath = RESULTS,
    *,
    rename: tuple[str, str] | None = None,
    relabel: str | None = None,
    labels: Mapping[str, object] | None = None,
    delete: str | None = None,
    with_replies: bool = False,
    with_marks: bool = False,
) -> list[RunListing]:
    """Returns the folder's runs, after renaming, labelling or deleting one if asked.

    Args:
        folder: The results folder.
        rename: A run's name, and its new one.
        relabel: The name of a run that is to get `labels`.
        labels: Labels to add or change. An empty value takes one away.
        delete: The name of a run to delete. Its paid replies are kept.
        with_replies: Deletes those too, unless another run rests on them.
        with_marks: Deletes the run even though people have marked its answers.

    Example:
        >>> names = [each.name for each in markscheme.runs("results")]
    """
    from markscheme.runner import upkeep
    from markscheme.store.folder import Store

    changes = [each for each in (rename, relabel, delete) if each is not None]
    if len(changes) > 1:
        raise InputError("Give one of --rename, --relabel and --delete at a time.")
    if (with_replies or with_marks) and delete is None:
        raise InputError("--with-replies and --with-marks go with --delete.")
    if labels and relabel is None:
        raise InputError("--label goes with --relabel NAME.")
    with Store(path_of(folder), write=bool(changes)) as store:
        if rename is not None:
            upkeep.rename(store, *rename)
        elif relabel is not None:
            upkeep.relabel(store, relabel, labels or {})
        elif delete is not None:
            upkeep.delete(store, delete, with_replies, with_marks)
        return upkeep.listings(store)
