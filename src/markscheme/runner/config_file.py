"""An experiment's file: the arguments of `run` in YAML, for one run or for several."""

from collections.abc import Container, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from markscheme.errors import InputError, suggest
from markscheme.exams.banks import hub
from markscheme.exams.catalog import BENCHMARKS, SAMPLES
from markscheme.exams.fields import field_name
from markscheme.files.option_values import option_value
from markscheme.files.yamlfile import line_of, read_yaml
from markscheme.runner.conditions import is_a_style
from markscheme.runner.experiment import OF_THE_WHOLE, Experiment

_TYPES = get_type_hints(Experiment)
_LISTS = ("model", "judge", "answers")
_OPTIONS = ("model_options", "judge_options")
_MAPPINGS = (*_OPTIONS, "only", "columns", "labels")
_OTHER_NAMES = {
    "models": "model",
    "judges": "judge",
    "model_option": "model_options",
    "judge_option": "judge_options",
    "column": "columns",
    "label": "labels",
}
_OPPOSITES = {"no_images": "images", "no_refer": "refer"}


def experiments_in(
    path: Path, given: Experiment, stated: Container[str]
) -> list[Experiment]:
    """The file's runs. What is `given` beside the file overrides its settings.

    That is each field which is not as usual, and those that are `stated` to be so.
    """
    top = read_yaml(path)
    if not isinstance(top, dict):
        raise InputError(f"{path} must hold settings, such as 'exam: gakucho'.")
    entries = top.get("runs") or [{}]
    if not (isinstance(entries, list) and all(isinstance(e, dict) for e in entries)):
        raise InputError(
            f"{path}, line {line_of(top, ('runs',))}: 'runs' is a list, with the "
            "settings of one run after each dash. Correct it."
        )
    shared = _settings(path, top, is_top=True)
    usual = Experiment()
    flags = {}
    for each in fields(Experiment):
        value = getattr(given, each.name)
        if each.name in stated or value != getattr(usual, each.name):
            flags[each.name] = value
    experiments: list[Experiment] = []
    for entry in entries:
        experiment = usual
        for settings in (shared, _settings(path, entry, is_top=False), flags):
            experiment = _overlaid(experiment, settings)
        if experiment.exam is None:
            raise InputError(f"{path} names no exam. Add a line such as 'exam: naep'.")
        if experiment.name and experiment.name in [each.name for each in experiments]:
            raise InputError(
                f"Two runs of {path} are named '{experiment.name}'. Rename one."
            )
        experiments.append(experiment)
    return experiments


def _overlaid(experiment: Experiment, settings: Mapping[str, Any]) -> Experiment:
    """The experiment with these settings. A mapping adds to the one that it has."""
    changes = dict(settings)
    for name in settings.keys() & set(_MAPPINGS):
        changes[name] = {**getattr(experiment, name), **settings[name]}
    if "prompt" in settings:
        changes.setdefault("template", None)
    return replace(experiment, **changes)


def _settings(path: Path, typed: Mapping[str, Any], is_top: bool) -> dict[str, Any]:
    """One level of the file, as fields of an experiment."""
    settings: dict[str, Any] = {}
    for typed_name, value in typed.items():
        name = field_name(typed_name).lstrip("_")
        if name == "runs" and is_top:
            continue
        place = f"{path}, line {line_of(typed, (typed_name,))}"
        name = _OTHER_NAMES.get(name, name)
        if name not in _TYPES and name not in _OPPOSITES:
            mend = suggest(name, _TYPES) or " 'markscheme run --help' lists them."
            raise InputError(f"{place}: '{typed_name}' is not a setting.{mend}")
        if name in OF_THE_WHOLE and not is_top:
            raise InputError(
                f"{place}: '{name}' is for all the runs. Move it to the top."
            )
        try:
            if name in _OPPOSITES:
                settings[_OPPOSITES[name]] = not TypeAdapter(bool).validate_python(
                    value
                )
            else:
                settings[name] = _value(name, value, path.parent)
        except ValueError as error:
            why = (
                error.errors()[0]["msg"]
                if isinstance(error, ValidationError)
                else error
            )
            raise InputError(f"{place}: {typed_name}: {why}. Correct it.") from None
    prompt = settings.get("prompt")
    if prompt and not (is_a_style(prompt) or "template" in settings):
        settings["prompt"] = _beside(path.parent, prompt)
    return settings


def _beside(folder: Path, typed: str | Path) -> Path:
    """A path of the file's, which starts from the file's own folder."""
    return folder / Path(typed).expanduser()


def _spec_beside(folder: Path, spec: str) -> str:
    """The spec, with the path of a model's file or folder if that is in this folder."""
    provider, _, name = spec.partition("/")
    typed = name.rpartition(":")[0] if provider == "python" else name
    is_local = provider in ("python", "hf", "diffusers") and typed
    if is_local and folder.resolve() != Path.cwd() and (folder / typed).exists():
        return f"{provider}/{folder / name}"
    return spec


def _texts(value: Any) -> list[str]:
    listed = [value] if isinstance(value, str) else value
    return TypeAdapter(list[str]).validate_python(listed)


def _value(name: str, value: Any, folder: Path) -> Any:
    """One setting, from the text that YAML gives. Raises ValueError."""
    if value is None:
        return getattr(Experiment(), name)
    if name in _MAPPINGS:
        return _mapping(name, value)
    if name == "answers":
        return [_beside(folder, each) for each in _texts(value)]
    if name in _LISTS:
        return [_spec_beside(folder, spec) for spec in _texts(value)]
    found = TypeAdapter(_TYPES[name]).validate_python(value)
    if name == "exam" and (
        found in BENCHMARKS or found in SAMPLES or hub.is_on_hub(found)
    ):
        return found
    return _beside(folder, found) if name in ("exam", "data", "out") else found


def _mapping(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("it takes lines of the form 'name: value', indented under it")
    if name == "only":
        return {field: _texts(values) for field, values in value.items()}
    if name == "columns":
        return {role: ",".join(_texts(names or [])) for role, names in value.items()}
    if name == "labels":
        return TypeAdapter(dict[str, str]).validate_python(value)
    if any(option.rpartition(":")[2] == "api_key" for option in value):
        raise ValueError("a key has no place in a file. Use api_key_env to name it")
    return {option: _option(option, given) for option, given in value.items()}


def _option(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {inner: _option(inner, member) for inner, member in value.items()}
    if isinstance(value, list):
        return [_option(name, member) for member in value]
    return None if value is None else option_value(name, value)
