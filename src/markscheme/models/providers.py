"""From `provider/name` to a model."""

import importlib
import json
import re
from collections.abc import Mapping
from typing import Any

from markscheme.errors import InputError, suggest
from markscheme.models.base import Model, Role

_ADAPTERS = {"openai": "openai:OpenAIChat", "hf": "hf:Transformers"}
_SECRET = re.compile(r"(?:^|[_-])(?:api_?key|secret|password|token|authorization|headers)$", re.I)


def make_model(spec: str, options: Mapping[str, Any], role: Role) -> Model:
    provider, _, name = spec.partition("/")
    if provider not in _ADAPTERS or not name:
        raise InputError(
            f"--{role.name} '{spec}' is not of the form provider/name with a known provider "
            f"({', '.join(_ADAPTERS)}).{suggest(provider, _ADAPTERS) if name else ''}"
        )
    try:
        options = json.loads(json.dumps(dict(options), allow_nan=False))
    except (TypeError, ValueError):
        raise InputError(f"The options of {spec} must be text, numbers, booleans, lists or mappings.") from None
    module, _, adapter = _ADAPTERS[provider].partition(":")
    model: Model = getattr(importlib.import_module(f"markscheme.models.{module}"), adapter)(spec, options, role)
    for option in model.options:
        if _SECRET.search(option):
            raise InputError(
                f"{role.flag} {option} looks like a secret, and options are stored with the results. "
                "Put it in an environment variable, and name that with api_key_env."
            )
    return model
