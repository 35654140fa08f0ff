"""`clip/` and `vqa/`: markers that say in one number how well a drawing fits."""

import math
import threading
from collections.abc import Mapping
from typing import Any

from markscheme import images
from markscheme.errors import InputError
from markscheme.models.base import Parts, Response, Role
from markscheme.models.hf import Transformers
from markscheme.models.library_warnings import relay_transformers
from markscheme.models.local import Local
from markscheme.schema.calls import Blob, Reply, Request


class Vqa(Transformers):
    """A vision model that is asked only whether a drawing shows its prompt."""

    judge_mode = "vqa"


class Clip(Local):
    """A model like CLIP, which gives the cosine between a drawing and its prompt."""

    extra = "local"
    package = "transformers"
    tasks = frozenset({"similarity"})
    judge_mode = "clip"

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        unknown = sorted(self.options.keys() - {"dtype", "revision"})
        if unknown:
            raise InputError(
                f"clip/ has no option '{unknown[0]}'. "
                "It takes device, dtype and revision."
            )

    def load(self) -> None:
        import torch
        import transformers

        relay_transformers()
        revision = self.options.get("revision")
        dtype = getattr(torch, self.options["dtype"])
        self._processor = transformers.AutoProcessor.from_pretrained(
            self.source, revision=revision
        )
        self._model = transformers.AutoModel.from_pretrained(
            self.source, revision=revision, dtype=dtype
        )
        if not hasattr(self._model, "get_text_features"):
            raise ValueError(
                "it is not a model like CLIP, with an image and a text encoder"
            )
        self._model.to(self.device).eval()

    def respond(
        self, request: Request, parts: Parts, given_up: threading.Event
    ) -> Response:
        import torch

        drawing, text = parts
        assert isinstance(drawing, Blob)
        most_tokens = self._model.config.text_config.max_position_embeddings
        inputs = self._processor(
            text=[text],
            images=[images.view(drawing.data)],
            padding="max_length",
            truncation=True,
            max_length=most_tokens,
            return_tensors="pt",
        )
        inputs = inputs.to(self._model.device, dtype=self._model.dtype)
        with torch.inference_mode():
            output = self._model(**inputs)
        of_drawing = output.image_embeds.float()
        of_text = output.text_embeds.float()
        cosine = float(torch.cosine_similarity(of_drawing, of_text)[0])
        if math.isnan(cosine):
            raise ValueError("its embeddings are not numbers. Try dtype=float32")
        note = ""
        if len(self._processor.tokenizer(text)["input_ids"]) > most_tokens:
            note = f"Only the first {most_tokens} tokens of the prompt were read."
        return Response(Reply(text=note, similarity=min(1.0, max(0.0, cosine))))
