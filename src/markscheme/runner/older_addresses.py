"""Going on with a hosted model that a folder recorded before format version 4.

Its address was recorded without the query, and with any key in its path. Stored
replies and runs are known by that form, so the model goes on using it.
"""

from pathlib import Path

from markscheme.errors import log
from markscheme.models.base import Model
from markscheme.models.hosted import Hosted
from markscheme.store.folder import Store


def recognise(model: Model, folder: Path) -> None:
    """Gives the model the address that the folder knows it by, if that is an older one.

    Nothing says which query the older replies had, so they go to the first address
    that is used, and to no other.
    """
    if not isinstance(model, Hosted) or not Store.exists(folder):
        return
    older_form = model.address.base
    config = model.config.model_copy(update={"endpoint": older_form})
    with Store(folder) as store:
        older = store.older_models.find(config)
    if older is None:
        return
    if older.endpoint is None:
        _warn_of_older_form(model, folder)
    if older.endpoint in (None, model.endpoint):
        model.recorded_endpoint = older_form
    elif model.endpoint == older_form:
        # The form without a query is taken, by an address that has one.
        model.recorded_endpoint = f"{older_form}?"


def settle(model: Model, store: Store) -> None:
    """Records that the older replies are this model's, as its run starts."""
    if model.recorded_endpoint:
        older = store.older_models.find(model.config)
        if older and older.endpoint is None:
            store.older_models.settle(older, model.endpoint)


def _warn_of_older_form(model: Hosted, folder: Path) -> None:
    path, _, query = model.endpoint.partition("?")
    if query:
        log.warning(
            f"An older markscheme recorded no query for the replies of {model.spec} in "
            f"{folder}. They are taken to be from {model.endpoint}. If they are not, "
            "give another --name and add --fresh."
        )
    if path != model.address.base:
        log.warning(
            f"An older markscheme stored the whole path of {model.endpoint} in "
            f"{folder}. If that holds a key, change it before you share the folder."
        )
