"""`clip/` and `vqa/`: markers that give a drawing one number, for how well it matches its prompt."""

import math
import threading
from collections.abc import Mapping
from typing import Any

from markscheme import images
from markscheme.errors import InputError
from markscheme.models.base import Parts, Response, Role
from markscheme.models.hf import Transformers
from markscheme.models.local import Local
from markscheme.schema.calls import Blob, Reply, Request


class Vqa(Transformers):
    judge_mode = "vqa"


class Clip(Local):
    extra = "local"
    package = "transformers"
    tasks = frozenset({"similarity"})
    judge_mode = "clip"

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        super().__init__(spec, options, role)
        if unknown := sorted(self.options.keys() - {"dtype", "revision"}):
            raise InputError(
                f"clip/ has no option '{unknown[0]}'. It takes device, dtype and revision."
            )

    def load(self) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        revision, dtype = (
            self.options.get("revision"),
            getattr(torch, self.options["dtype"]),
        )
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
        most = self._model.config.text_config.max_position_embeddings
        inputs = self._processor(
            text=[text],
            images=[images.view(drawing.data)],
            padding="max_length",
            truncation=True,
            max_length=most,
            return_tensors="pt",
        ).to(self._model.device, dtype=self._model.dtype)
        with torch.inference_mode():
            output = self._model(**inputs)
        cosine = float(
            torch.cosine_similarity(
                output.image_embeds.float(), output.text_embeds.float()
            )[0]
        )
        if math.isnan(cosine):
            raise ValueError("its embeddings are not numbers. Try dtype=float32")
        cut = len(self._processor.tokenizer(text)["input_ids"]) > most
        note = f"Only the first {most} tokens of the prompt were read." * cut
        return Response(Reply(text=note, similarity=min(1.0, max(0.0, cosine))))
