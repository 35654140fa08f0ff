"""One copy of a model in a Ray worker. It never sees the results folder."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from markscheme.errors import MarkschemeError
from markscheme.models.base import CallError, Fault, Parts, Response, Role
from markscheme.models.local import fingerprint
from markscheme.models.providers import make_model
from markscheme.schema.calls import Request

Failure = tuple[Fault, str]
"""An error sent back as a value, so that whatever Ray raises means a lost worker."""


class Replica:
    """The actor that holds the model. The driver calls its methods through Ray."""

    def __init__(self, threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        self._received: Path | None = None

    async def version(self) -> str:
        """The version of markscheme on this worker."""
        return version("markscheme")

    async def ping(self) -> bool:
        return True

    async def has(self, folder: str, expected: str) -> bool:
        """Whether this machine has the folder, with the expected fingerprint."""
        return Path(folder).is_dir() and fingerprint(Path(folder)) == expected

    async def receive(self, name: str, data: bytes) -> str:
        """Appends to a file from the driver. Returns the folder that holds them all."""
        if self._received is None:
            self._received = Path(tempfile.mkdtemp(prefix="markscheme-"))
        path = self._received / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
        return str(self._received)

    async def start(
        self, spec: str, options: Mapping[str, Any], role: Role, code: str | None
    ) -> Failure | None:
        """Loads the model. `code` is the folder of the user's code, if any was sent."""
        if code:
            sys.path.insert(0, code)
        try:
            self._model = make_model(spec, options, role)
            await self._model.open()
        except (MarkschemeError, CallError) as error:
            return "fatal", str(error)
        return None

    async def send(self, request: Request, parts: Parts) -> Response | Failure:
        try:
            return await self._model.send(request, parts)
        except CallError as error:
            return error.fault, str(error)

    async def tidy(self) -> None:
        """Deletes the files that the driver sent."""
        if self._received:
            shutil.rmtree(self._received, ignore_errors=True)
