"""`diffusers/`: text-to-image pipelines, in this process."""

import inspect
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markscheme import images
from markscheme.errors import log, suggest
from markscheme.models.base import CallError, Parts, Response, Role, text_of
from markscheme.models.library_warnings import relay_diffusers, relay_transformers
from markscheme.models.local import Local, fingerprint, source_of
from markscheme.models.pipelines import ENCODER, class_name, load_pipeline
from markscheme.schema.calls import Reply, Request

_ENCODER_WEIGHTS = f"{ENCODER}_weights"
_NOT_FOR_DRAWING = ("revision", "variant", "dtype", "seed", ENCODER, _ENCODER_WEIGHTS)
_LONG_NAMES = {"steps": "num_inference_steps", "guidance": "guidance_scale"}
# QwenImagePipeline, but not QwenImage21Pipeline, which is unguided by design
_QWEN_IMAGE = re.compile(r"QwenImage\D")


class Diffusers(Local):
    """A pipeline that draws from text."""

    extra = "diffusers"
    package = "diffusers"
    tasks = frozenset({"image"})
    draws_from_figures = False

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        # Whatever shapes the drawings is settled here, since replies are stored and
        # looked up under the options before anything is loaded.
        if _QWEN_IMAGE.match(class_name(self.source, self.options.get("revision"))):
            self._turn_on_guidance()
        if ENCODER in self.options:
            folder = Path(source_of(str(self.options[ENCODER])))
            if folder.is_dir():
                self.options[_ENCODER_WEIGHTS] = fingerprint(folder)

    def _turn_on_guidance(self) -> None:
        """Qwen-Image is guided by `true_cfg_scale`, and only with a negative prompt."""
        if "guidance" in self.options and "true_cfg_scale" not in self.options:
            self.options["true_cfg_scale"] = self.options.pop("guidance")
        scale = self.options.get("true_cfg_scale")
        is_turned_off = isinstance(scale, int | float) and scale <= 1
        if not is_turned_off:
            self.options.setdefault("negative_prompt", " ")

    def load(self) -> None:
        relay_transformers()
        relay_diffusers()
        self._pipeline = load_pipeline(
            self.source, self.options, self.device, self.role.flag
        )
        self._pipeline.set_progress_bar_config(disable=True)
        self._parameters = inspect.signature(self._pipeline.__call__).parameters
        self._settings = self._drawing_settings()
        self._warned = False
        self._warn_if_unguided()

    def _setting(self, name: str) -> Any:
        """The value that the pipeline will use: the user's, its own, or else None."""
        if name in self._settings:
            return self._settings[name]
        return self._parameters[name].default if name in self._parameters else None

    def _warn_if_unguided(self) -> None:
        """Warns of a scale that has no effect, which FLUX passes over in silence."""
        scale = self._setting("true_cfg_scale")
        is_asked_for = isinstance(scale, int | float) and scale > 1
        if is_asked_for and self._setting("negative_prompt") is None:
            log.warning(
                f"{self.spec} ignores true_cfg_scale without a negative prompt. "
                f"Add {self.role.flag} negative_prompt=' '."
            )

    def _drawing_settings(self) -> dict[str, Any]:
        """The options that go to the pipeline with each prompt, under its own names."""
        settings = {}
        for option, value in self.options.items():
            if option in _NOT_FOR_DRAWING:
                continue
            name = _LONG_NAMES.get(option, option)
            # Many pipelines accept any keyword and ignore it.
            if name not in self._parameters:
                suggestion = suggest(name, self._parameters)
                raise CallError(
                    "fatal", f"{self.spec} has no option '{name}'.{suggestion}"
                )
            settings[name] = value
        return settings

    def _last_tokenizer(self) -> Any:
        """The last of the pipeline's tokenizers, or None where it has none."""
        for name in ("tokenizer_3", "tokenizer_2", "tokenizer"):
            if tokenizer := getattr(self._pipeline, name, None):
                return tokenizer
        return None

    def _warn_if_cut(self, prompt: str) -> None:
        """Warns, once, of a prompt that is longer than the pipeline reads.

        Exam prompts are long, and a CLIP text encoder silently stops at 77 tokens.
        """
        tokenizer = self._last_tokenizer()
        if tokenizer is None or self._warned:
            return
        most = self._setting("max_sequence_length") or tokenizer.model_max_length
        if len(tokenizer(prompt)["input_ids"]) > most:
            self._warned = True
            log.warning(
                f"{self.spec} reads only the first {most} tokens of a prompt, "
                "and some are longer."
            )

    def respond(
        self, request: Request, parts: Parts, given_up: threading.Event
    ) -> Response:
        import torch

        def after_step(
            _pipeline: Any, _step: int, _time: Any, values: dict[str, Any]
        ) -> dict[str, Any]:
            if given_up.is_set():
                raise CallError("timeout", "abandoned")
            return values

        prompt = text_of(parts)
        self._warn_if_cut(prompt)
        callbacks = {}
        if "callback_on_step_end" in self._parameters:
            callbacks["callback_on_step_end"] = after_step
        # Noise drawn on the CPU is the same on every device.
        generator = torch.Generator("cpu").manual_seed(self.seed(request))
        output = self._pipeline(
            prompt=prompt, generator=generator, **callbacks, **self._settings
        )
        flagged = getattr(output, "nsfw_content_detected", None) or ()
        if any(flagged):
            return Response(Reply(ending="refused"))
        return Response(Reply(), images.encode(output.images[0]).data)
