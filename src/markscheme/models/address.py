"""A service's address: what is sent, and what of it may be stored and shown."""

from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from markscheme.models.secrets import (
    may_be_a_key,
    names_a_secret,
    surely_names_a_secret,
)
from markscheme.schema.base import digest


def _digested(text: str) -> str:
    return f"hidden-{digest(text)[:8]}"


def _is_a_key(name: str, value: str) -> bool:
    """Whether a field of a query is sure to hold a key."""
    if name.casefold() == "key":
        # A gateway may route by it, as in "?key=llama".
        return may_be_a_key(value)
    return surely_names_a_secret(name)


class Address:
    """A `base_url` in its parts. Raises ValueError if it is not an HTTP address."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        # Reading a port that is not a number raises ValueError.
        is_http = parts.scheme in ("http", "https")
        if not (is_http and parts.hostname and parts.port != 0):
            raise ValueError("not an HTTP address")
        self.host = parts.hostname
        self._origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self._path = parts.path.rstrip("/")
        self.base = self._origin + self._path
        """What a call's own path is added to. It may hold a key."""
        self.query = parse_qsl(parts.query, keep_blank_values=True)
        self.login: tuple[str, str] | None = None
        if parts.username or parts.password:
            self.login = unquote(parts.username or ""), unquote(parts.password or "")

    def secrets(self) -> list[str]:
        """Every part that is, or may be, a secret."""
        found = [step for step in self._path.split("/") if may_be_a_key(step)]
        for name, value in self.query:
            if names_a_secret(name) or may_be_a_key(value):
                found.append(value)
        if self.login:
            user, password = self.login
            found.append(password or user)
        return found

    def shown(self, key: str | None) -> str:
        """The address with no secret in it, which still tells it from any other.

        What is sure to be a key is left out, so that a new key reuses the replies.
        What only may be one gives way to its digest, since it may choose the model.
        """

        def hidden(text: str) -> str:
            return _digested(text) if text == key or may_be_a_key(text) else text

        shown = self._origin + "/".join(map(hidden, self._path.split("/")))
        query = []
        for name, value in sorted(self.query):
            if value == key or _is_a_key(name, value):
                continue
            text = _digested(value) if names_a_secret(name) else hidden(value)
            query.append((hidden(name), text))
        return f"{shown}?{urlencode(query)}" if query else shown
