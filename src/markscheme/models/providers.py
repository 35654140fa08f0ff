"""From `provider/name` to a model."""

import importlib
import json
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any

from markscheme.errors import InputError, suggest
from markscheme.models.base import Model, Role
from markscheme.models.secrets import holds_a_secret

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
"""Each built-in provider's `module:Class` in this package, imported when it is used."""


def _build_adapter(spec: str, options: Mapping[str, Any], role: Role) -> Model:
    """The model from a built-in provider, or else from one that a package adds."""
    provider, _, name = spec.partition("/")
    if provider in _ADAPTERS and name:
        module_name, _, class_name = _ADAPTERS[provider].partition(":")
        module = importlib.import_module(f"markscheme.models.{module_name}")
        adapter: type[Model] = getattr(module, class_name)
        return adapter(spec, options, role)
    added = {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}
    if provider in added and name:
        from markscheme.models.function import Plugin

        return Plugin(spec, options, role, added[provider])
    known = [*_ADAPTERS, *added]
    suggestion = suggest(provider, known) if name else ""
    raise InputError(
        f"--{role.name} '{spec}' is not of the form provider/name with a known "
        f"provider ({', '.join(known)}).{suggestion}"
    )


def _int_if_whole(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _plain_options(spec: str, options: Mapping[str, Any]) -> Any:
    """A copy of the options as JSON has them, which is how they are stored."""
    provider = spec.partition("/")[0]
    # To a service, 0.0 is 0, and the two must not be paid for separately. To a user's
    # own code they may differ.
    runs_users_code = provider == "python" or provider not in _ADAPTERS
    read_float = float if runs_users_code else _int_if_whole
    try:
        text = json.dumps(dict(options), allow_nan=False)
        return json.loads(text, parse_float=read_float)
    except (TypeError, ValueError):
        raise InputError(
            f"The options of {spec} must be text, numbers, booleans, lists or mappings."
        ) from None


Maker = Callable[[str, Mapping[str, Any], Role], Model]


def make_model(
    spec: str, options: Mapping[str, Any], role: Role, build: Maker = _build_adapter
) -> Model:
    """The model that `provider/name` stands for, checked but not yet opened."""
    model = build(spec, _plain_options(spec, options), role)
    if model.judge_mode and role.name != "judge":
        raise InputError(f"{spec} only marks drawings. Give it as --judge.")
    for option, value in model.options.items():
        if holds_a_secret(option, value):
            raise InputError(
                f"{role.flag} {option} seems to hold a secret, and options are stored "
                "with the results. Put it in an environment variable, which "
                "api_key_env can name."
            )
    return model


def options_by_spec(
    specs: Sequence[str], options: Mapping[str, Any], role: Role
) -> dict[str, dict[str, Any]]:
    """Shares a command's options out among its models.

    An option is for every model, unless `provider:` or `provider/name:` comes before
    its name.
    """
    by_spec: dict[str, dict[str, Any]] = {spec: {} for spec in specs}
    # A longer scope is a narrower one, so it comes later and wins.
    for given in sorted(options, key=lambda given: given.rfind(":")):
        scope, _, name = given.rpartition(":")
        meant = []
        providers = set()
        for spec in by_spec:
            provider = spec.partition("/")[0]
            if scope in ("", spec, provider):
                meant.append(spec)
                providers.add(provider)
        if not meant:
            raise InputError(
                f"{role.flag} {given} is for '{scope}', "
                f"which is no --{role.name} of this command."
            )
        if name in ("api_key", "api_key_env") and len(providers) > 1:
            raise InputError(
                f"{role.flag} {name} would go to several providers. "
                f"Name one, as in openai:{name}=..."
            )
        for spec in meant:
            by_spec[spec][name] = options[given]
    return by_spec
