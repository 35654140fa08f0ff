"""`diffusers/`: text-to-image pipelines, in this process."""

import inspect
import threading
from typing import Any

from markscheme import images
from markscheme.errors import log, suggest
from markscheme.models.base import CallError, Parts, Response
from markscheme.models.local import Local
from markscheme.schema.calls import Reply, Request

_FOR_LOADING = ("revision", "variant")
_NOT_FOR_DRAWING = (*_FOR_LOADING, "dtype", "seed")
_LONG_NAMES = {"steps": "num_inference_steps", "guidance": "guidance_scale"}


class Diffusers(Local):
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
        loading = {
            name: self.options[name] for name in _FOR_LOADING if name in self.options
        }
        spread = {"device_map": "balanced"} if self.device == "auto" else {}
        pipeline = diffusers.AutoPipelineForText2Image.from_pretrained(
            self.source,
            dtype=getattr(torch, self.options["dtype"]),
            **loading,
            **spread,
        )
        self._pipeline = pipeline if spread else pipeline.to(self.device)
        self._pipeline.set_progress_bar_config(disable=True)
        self._parameters = inspect.signature(self._pipeline.__call__).parameters
        self._settings = {
            _LONG_NAMES.get(name, name): value
            for name, value in self.options.items()
            if name not in _NOT_FOR_DRAWING
        }
        for name in self._settings:
            # Many pipelines accept any keyword and ignore it.
            if name not in self._parameters:
                raise CallError(
                    "fatal",
                    f"{self.spec} has no option '{name}'.{suggest(name, self._parameters)}",
                )
        self._warned = False

    def _warn_if_cut(self, prompt: str) -> None:
        """Exam prompts are long, and a CLIP text encoder reads 77 tokens of them without a word."""
        length = self._parameters.get("max_sequence_length")
        names = [
            name
            for name in ("tokenizer", "tokenizer_2", "tokenizer_3")
            if getattr(self._pipeline, name, None)
        ]
        if names and not self._warned:
            tokenizer = getattr(self._pipeline, names[-1])
            most = (
                self._settings.get("max_sequence_length")
                or (length and length.default)
                or tokenizer.model_max_length
            )
            if len(tokenizer(prompt)["input_ids"]) > most:
                self._warned = True
                log.warning(
                    f"{self.spec} reads only the first {most} tokens of a prompt, and some are longer."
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

        prompt = "\n\n".join(part for part in parts if isinstance(part, str))
        self._warn_if_cut(prompt)
        watching = (
            {"callback_on_step_end": after_step}
            if "callback_on_step_end" in self._parameters
            else {}
        )
        # Noise drawn on the CPU is the same on every device.
        generator = torch.Generator("cpu").manual_seed(self.seed(request))
        output = self._pipeline(
            prompt=prompt, generator=generator, **watching, **self._settings
        )
        if any(getattr(output, "nsfw_content_detected", None) or ()):
            return Response(Reply(ending="refused"))
        return Response(Reply(), images.encode(output.images[0]).data)
