"""The hosted models that a folder recorded before format version 4."""

from dataclasses import dataclass

from markscheme.schema.attempts import ModelConfig
from markscheme.store.columns import loaded
from markscheme.store.database import Query


@dataclass(frozen=True)
class OlderModel:
    """A model whose address was recorded without its query."""

    row: int
    endpoint: str | None
    """The whole address that it is taken to have had, once a command has used it."""


class OlderModels:
    """The list of them, which an upgrade makes and nothing adds to."""

    def __init__(self, query: Query) -> None:
        self._query = query

    def find(self, config: ModelConfig) -> OlderModel | None:
        sql = "SELECT rowid, config, endpoint FROM older_models ORDER BY rowid"
        for row, stored, endpoint in self._query(sql):
            if loaded(ModelConfig, stored) == config:
                return OlderModel(row, endpoint)
        return None

    def settle(self, older: OlderModel, endpoint: str) -> None:
        sql = "UPDATE older_models SET endpoint = ? WHERE rowid = ?"
        self._query(sql, endpoint, older.row)
