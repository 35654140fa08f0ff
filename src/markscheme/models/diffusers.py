"""`diffusers/`: text-to-image pipelines, in this process."""

import inspect
import threading
from typing import Any

from markscheme import images
from markscheme.errors import log, suggest
from markscheme.models.base import CallError, Parts, Response, text_of
from markscheme.models.local import Local
from markscheme.schema.calls import Reply, Request

_FOR_LOADING = ("revision", "variant")
_NOT_FOR_DRAWING = (*_FOR_LOADING, "dtype", "seed")
_LONG_NAMES = {"steps": "num_inference_steps", "guidance": "guidance_scale"}


class Diffusers(Local):
    """A pipeline that draws from text."""

    extra = "diffusers"
    package = "diffusers"
    tasks = frozenset({"image"})
    draws_from_figures = False

    def load(self) -> None:
        import diffusers
        import torch
        import transformers

        for library in (diffusers.utils, transformers):
            library.logging.set_verbosity_error()
            library.logging.disable_progress_bar()
        loading = {"dtype": getattr(torch, self.options["dtype"])}
        for name in _FOR_LOADING:
            if name in self.options:
                loading[name] = self.options[name]
        load = diffusers.AutoPipelineForText2Image.from_pretrained
        if self.device == "auto":
            self._pipeline = load(self.source, **loading, device_map="balanced")
        else:
            self._pipeline = load(self.source, **loading).to(self.device)
        self._pipeline.set_progress_bar_config(disable=True)
        self._parameters = inspect.signature(self._pipeline.__call__).parameters
        self._settings = self._drawing_settings()
        self._warned = False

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
        most = self._settings.get("max_sequence_length")
        if not most and "max_sequence_length" in self._parameters:
            most = self._parameters["max_sequence_length"].default
        if not most:
            most = tokenizer.model_max_length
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
