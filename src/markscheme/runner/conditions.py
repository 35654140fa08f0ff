"""From the flags about prompts to a run's conditions, and the items that they leave."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markscheme import limits
from markscheme.errors import InputError, count, log, suggest
from markscheme.exams.printed import taken_apart
from markscheme.exams.shuffling import movable_places
from markscheme.files.text import read_text
from markscheme.marking.prompts import has_answer_line
from markscheme.marking.templates import check_template
from markscheme.runner.examples import set_examples_aside
from markscheme.schema.base import storable
from markscheme.schema.exam import Exam, Item
from markscheme.schema.prompting import ANSWER_ONLY, STEP_BY_STEP, Prompting, Shot

_LONGEST_FILE_NAME = 80
_STYLES = {
    "default": None,
    ANSWER_ONLY: ANSWER_ONLY,
    "answer": ANSWER_ONLY,
    "direct": ANSWER_ONLY,
    STEP_BY_STEP: STEP_BY_STEP,
    "cot": STEP_BY_STEP,
}


@dataclass(frozen=True, kw_only=True)
class PromptOptions:
    """What the user asked of the prompts."""

    system: str | None = None
    prompt: str | Path | None = None
    """A style's name, or a template's file."""
    template: str | None = None
    """A template's own text, as an experiment's file may have it."""
    shots: int = 0
    shuffle_options: bool = False
    options_only: bool = False


def is_a_style(prompt: str | Path) -> bool:
    return _as_style(prompt) in _STYLES


def _as_style(prompt: str | Path) -> str:
    return re.sub(r"[ _]", "-", str(prompt).strip().casefold())


def _prompt_and_template(asked: PromptOptions) -> tuple[str | None, str | None]:
    if asked.template is not None:
        check_template(asked.template, "The template")
        return str(asked.prompt or "template"), asked.template.strip()
    if asked.prompt is None:
        return None, None
    if is_a_style(asked.prompt):
        return _STYLES[_as_style(asked.prompt)], None
    path = Path(asked.prompt).expanduser()
    # A template's own text is too long to be looked for as a file.
    if len(path.name) > _LONGEST_FILE_NAME or not path.is_file():
        raise InputError(
            f"--prompt takes {ANSWER_ONLY}, {STEP_BY_STEP} or a template's file, and "
            f"'{str(path)[:80]}' is none of those.{suggest(str(path), _STYLES)}"
        )
    template = read_text(path, limits.PROMPT_BYTES).strip()
    check_template(template, str(path))
    return path.stem, template


def _with_printed_options(items: Sequence[Item]) -> list[Item]:
    kept = [item for item in items if taken_apart(item)]
    if not kept:
        raise InputError(
            "No item has options that can be shown without its question. "
            "Leave out --options-only."
        )
    if len(kept) < len(items):
        log.warning(
            f"Left out {count(len(items) - len(kept), 'item')} with no options that "
            "can be shown alone."
        )
    return kept


def conditions(
    exam: Exam, items: Sequence[Item], asked: PromptOptions
) -> tuple[Prompting, list[Item]]:
    """The run's conditions, and those of the items that are scored under them."""
    if not 0 <= asked.shots <= limits.SHOTS:
        raise InputError(f"--shots must be from 0 to {limits.SHOTS}.")
    prompt, template = _prompt_and_template(asked)
    scored = _with_printed_options(items) if asked.options_only else list(items)
    if prompt and not template and not any(map(has_answer_line, scored)):
        raise InputError(
            f"--prompt {prompt} is for choice and short questions, and there are none. "
            "Leave it out, or give a template's file."
        )
    examples: tuple[Shot, ...] = ()
    if asked.shots:
        examples, scored = set_examples_aside(exam, scored, asked.shots)
    if asked.shuffle_options and not any(map(movable_places, scored)):
        log.warning("No item has options that can be shuffled, so each is as it was.")
    prompting = Prompting(
        system=storable(asked.system or "").strip() or None,
        prompt=prompt,
        template=template,
        shots=asked.shots,
        examples=examples,
        shuffle_options=asked.shuffle_options,
        options_only=asked.options_only,
    )
    return prompting, scored
