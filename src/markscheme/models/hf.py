"""`hf/`: transformers' image-text-to-text models, in this process."""

import functools
import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from markscheme import images
from markscheme.errors import InputError, suggest
from markscheme.models.base import Parts, Response, Role
from markscheme.models.local import Local, Turn
from markscheme.schema.calls import Blob, Picture, Reply, Request, Usage

_SAMPLING = (
    "do_sample",
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "repetition_penalty",
    "no_repeat_ngram_size",
)
_OPTIONS = (
    *_SAMPLING,
    "max_tokens",
    "seed",
    "dtype",
    "revision",
    "image_splitting",
    "enable_thinking",
    "device",
    "draw",
    "batch_size",
    "price_call",
)


def _processor(source: str, revision: str | None) -> Any:
    import transformers

    try:
        return transformers.AutoProcessor.from_pretrained(source, revision=revision)
    except ImportError:
        # Qwen-VL's processor wants torchvision, but only for video, which an exam never has.
        whole = transformers.PROCESSOR_MAPPING[
            type(transformers.AutoConfig.from_pretrained(source, revision=revision))
        ]
        parts = [part for part in whole.get_attributes() if part != "video_processor"]
        stills = type(
            whole.__name__, (whole,), {"get_attributes": classmethod(lambda _: parts)}
        )
        return stills.from_pretrained(source, revision=revision)  # type: ignore[attr-defined]


class Transformers(Local):
    extra = "local"
    package = "transformers"
    tasks = frozenset({"text", "yes_no"})

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        for name in options:
            if name not in _OPTIONS:
                raise InputError(
                    f"hf/ has no option '{name}'.{suggest(name, _OPTIONS)} It takes {', '.join(_OPTIONS)}."
                )
        super().__init__(spec, options, role)
        self.options.setdefault("max_tokens", 1024)
        self.whole_number("batch_size", least=1)
        self.at_once = self.options.pop(
            "batch_size", 8 if self.device.startswith(("cuda", "auto")) else 1
        )
        if self.device == "cpu":
            # Tiling an image costs fifteen times the time.
            self.options.setdefault("image_splitting", False)
        if self.options.get("temperature") == 0:
            del self.options["temperature"]
            self.options["do_sample"] = False
        elif role.repeats > 1 or {"temperature", "top_p", "top_k", "min_p"} & set(
            self.options
        ):
            # Greedy decoding would give every repeat the same reply.
            self.options.setdefault("do_sample", True)

    def load(self) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        revision = self.options.get("revision")
        self._processor = _processor(self.source, revision)
        if "image_splitting" in self.options and hasattr(
            self._processor.image_processor, "do_image_splitting"
        ):
            self._processor.image_processor.do_image_splitting = self.options[
                "image_splitting"
            ]
        spread = {"device_map": "auto"} if self.device == "auto" else {}
        model = transformers.AutoModelForImageTextToText.from_pretrained(
            self.source,
            revision=revision,
            dtype=getattr(torch, self.options["dtype"]),
            **spread,
        )
        self._model = (model if spread else model.to(self.device)).eval()
        self._remember_features()

    def _remember_features(self) -> None:
        """A drawing's scoring points all show one image, and encoding it is nine tenths of the work."""
        self._showing: tuple[Picture, ...] = ()
        core = getattr(self._model, "model", None)
        encode = getattr(core, "get_image_features", None)
        if core is None or encode is None:
            return
        last: dict[tuple[Picture, ...], Any] = {}

        # Generation reads the method's signature to tell which inputs are the image's.
        @functools.wraps(encode)
        def remembered(*args: Any, **kwargs: Any) -> Any:
            if not self._showing:
                return encode(*args, **kwargs)
            if self._showing not in last:
                if len(last) >= (self.at_once or 1):
                    del last[next(iter(last))]
                last[self._showing] = encode(*args, **kwargs)
            last[self._showing] = last.pop(
                self._showing
            )  # the one used longest ago goes first
            return last[self._showing]

        core.get_image_features = remembered

    def _inputs(self, prompts: Sequence[Parts]) -> Any:
        def content(part: str | Blob) -> dict[str, Any]:
            return (
                {"type": "text", "text": part}
                if isinstance(part, str)
                else {"type": "image", "image": images.view(part.data)}
            )

        thinking = {
            name: self.options[name]
            for name in ("enable_thinking",)
            if name in self.options
        }
        self._processor.tokenizer.padding_side = "left"
        return self._processor.apply_chat_template(
            [
                [{"role": "user", "content": list(map(content, parts))}]
                for parts in prompts
            ],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": len(prompts) > 1},
            **thinking,
        ).to(self._model.device, dtype=self._model.dtype)

    def respond(
        self, request: Request, parts: Parts, given_up: threading.Event
    ) -> Response:
        import torch

        self._showing = request.pictures if request.task == "yes_no" else ()
        with torch.inference_mode():
            inputs = self._inputs([parts])
            return Response(
                self._yes_or_no(inputs)
                if request.task == "yes_no"
                else self._generate(request, inputs, [given_up])[0]
            )

    def respond_together(
        self, turns: Sequence[Turn]
    ) -> Iterable[tuple[Turn, Response]]:
        """Only greedy text goes together, since a sampled reply would depend on the others in its batch."""
        import torch

        samples = self.options.get("do_sample", self._model.generation_config.do_sample)
        alike = [
            turn
            for turn in turns
            if turn.request.task == "text" and not (samples or turn.request.retry)
        ]
        if len(alike) < 2:
            return ()
        self._showing = ()
        with torch.inference_mode():
            replies = self._generate(
                alike[0].request,
                self._inputs([t.parts for t in alike]),
                [t.given_up for t in alike],
            )
        return zip(alike, map(Response, replies), strict=True)

    def _yes_or_no(self, inputs: Any) -> Reply:
        tokenizer = self._processor.tokenizer
        logits = self._model(**inputs, logits_to_keep=1).logits[0, -1].float()

        def mass(word: str) -> Any:
            forms = (word, word.lower(), f" {word}", f" {word.lower()}")
            tokens = [
                tokenizer.encode(form, add_special_tokens=False) for form in forms
            ]
            firsts = {ids[0] for ids in tokens if tokenizer.decode(ids[:1]).strip()}
            return logits[sorted(firsts)].logsumexp(0)

        yes = float((mass("Yes") - mass("No")).sigmoid())
        if math.isnan(yes):
            raise ValueError("its logits are not numbers. Try dtype=float32")
        return Reply(
            text="Yes" if yes > 0.5 else "No",
            yes=yes,
            usage=Usage(input=inputs["input_ids"].shape[1], output=1),
        )

    def _generate(
        self, request: Request, inputs: Any, given_up: Sequence[threading.Event]
    ) -> list[Reply]:
        import torch

        settings = {
            name: self.options[name] for name in _SAMPLING if name in self.options
        }
        if request.retry:
            settings.setdefault("do_sample", True)
        torch.manual_seed(self.seed(request))
        outputs = self._model.generate(
            **inputs,
            **settings,
            max_new_tokens=self.options["max_tokens"],
            stopping_criteria=[
                lambda ids, *_, **__: torch.tensor(
                    [e.is_set() for e in given_up], device=ids.device
                )
            ],
        )[:, inputs["input_ids"].shape[1] :].tolist()
        stops = self._model.generation_config.eos_token_id
        stops = stops if isinstance(stops, list) else [stops]
        replies = []
        for output, read in zip(
            outputs, inputs["attention_mask"].sum(1).tolist(), strict=True
        ):
            end = next(
                (
                    position
                    for position, token in enumerate(output, 1)
                    if token in stops
                ),
                None,
            )
            replies.append(
                Reply(
                    text=self._processor.decode(
                        output[:end], skip_special_tokens=True
                    ).strip(),
                    ending="done" if end else "truncated",
                    usage=Usage(input=read, output=end or len(output)),
                    served_by=getattr(self._model.config, "_commit_hash", None),
                )
            )
        return replies
