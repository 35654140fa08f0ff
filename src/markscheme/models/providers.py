"""From `provider/name` to a model."""

import importlib
import json
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any

from markscheme.errors import InputError, suggest
from markscheme.models.base import Model, Role

ENTRY_POINTS = "markscheme.providers"

_ADAPTERS = {
    "openai": "openai:OpenAI",
    "anthropic": "anthropic:Anthropic",
    "google": "google:Google",
    "hf": "hf:Transformers",
    "diffusers": "diffusers:Diffusers",
    "clip": "baselines:Clip",
    "vqa": "baselines:Vqa",
    "python": "function:PythonFunction",
}
_SECRET = re.compile(
    r"(?:^|[_-])(?:api_?key|secret|password|token|authorization|headers|http_options)$",
    re.I,
)


def _build_adapter(spec: str, options: Mapping[str, Any], role: Role) -> Model:
    provider, _, name = spec.partition("/")
    if provider in _ADAPTERS and name:
        module, _, adapter = _ADAPTERS[provider].partition(":")
        model: Model = getattr(
            importlib.import_module(f"markscheme.models.{module}"), adapter
        )(spec, options, role)
        return model
    added = {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}
    if provider in added and name:
        from markscheme.models.function import Plugin

        return Plugin(spec, options, role, added[provider])
    known = [*_ADAPTERS, *added]
    raise InputError(
        f"--{role.name} '{spec}' is not of the form provider/name with a known provider "
        f"({', '.join(known)}).{suggest(provider, known) if name else ''}"
    )


def _int_if_whole(text: str) -> float:
    return int(float(text)) if float(text).is_integer() else float(text)


def make_model(spec: str, options: Mapping[str, Any], role: Role) -> Model:
    try:
        # To a service, 0.0 is 0, and the two must not be paid for separately.
        number = (
            _int_if_whole
            if spec.partition("/")[0] in _ADAPTERS.keys() - {"python"}
            else float
        )
        options = json.loads(
            json.dumps(dict(options), allow_nan=False), parse_float=number
        )
    except (TypeError, ValueError):
        raise InputError(
            f"The options of {spec} must be text, numbers, booleans, lists or mappings."
        ) from None
    model = _build_adapter(spec, options, role)
    if model.judge_mode and role.name != "judge":
        raise InputError(f"{spec} only marks drawings. Give it as --judge.")
    for option in model.options:
        if _SECRET.search(option):
            raise InputError(
                f"{role.flag} {option} looks like a secret, and options are stored with the results. "
                "Put it in an environment variable."
            )
    return model


def options_by_spec(
    specs: Sequence[str], options: Mapping[str, Any], role: Role
) -> dict[str, dict[str, Any]]:
    """An option is for every model, unless `provider:` or `provider/name:` comes before its name."""
    result: dict[str, dict[str, Any]] = {spec: {} for spec in specs}
    for given, value in sorted(options.items(), key=lambda pair: pair[0].rfind(":")):
        scope, _, name = given.rpartition(":")
        meant = [spec for spec in result if scope in ("", spec, spec.partition("/")[0])]
        if not meant:
            raise InputError(
                f"{role.flag} {given} is for '{scope}', which is no --{role.name} of this command."
            )
        if (
            name in ("api_key", "api_key_env")
            and len({spec.partition("/")[0] for spec in meant}) > 1
        ):
            raise InputError(
                f"{role.flag} {name} would go to several providers. Name one, as in openai:{name}=..."
            )
        for spec in meant:
            result[spec][name] = value
    return result
