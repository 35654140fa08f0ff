"""`hf/`: transformers' vision-language and text-only models, in this process."""

import contextlib
import functools
import math
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from markscheme import images
from markscheme.errors import InputError, suggest
from markscheme.models.base import Parts, Response, Role, text_of
from markscheme.models.library_warnings import relay_transformers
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
_IMPLY_SAMPLING = {"temperature", "top_p", "top_k", "min_p"}
_VIDEO = "video_processor"
_DEFAULT_MAX_TOKENS = 1024
_CUDA_BATCH_SIZE = 8
"""How many calls go together on a GPU, where the user does not say."""
_NO_CHAT = (
    "{{ bos_token or '' }}"
    "{% for each in messages[:-1] %}{{ each['content'] }}\n\n{% endfor %}"
    "{{ messages[-1]['content'] }}\n\n"
)
"""The template of a model that was not trained to chat: it goes on from the prompt."""


def _load_processor(source: str, revision: str | None) -> Any:
    import transformers

    try:
        return transformers.AutoProcessor.from_pretrained(source, revision=revision)
    except ImportError:
        # Qwen-VL and SmolVLM2 want torchvision, but only for video, which an exam
        # never has.
        config = transformers.AutoConfig.from_pretrained(source, revision=revision)
        whole = transformers.PROCESSOR_MAPPING.get(type(config), None)
        if whole is None or _VIDEO not in whole.get_attributes():
            raise
        return _without_video(whole).from_pretrained(source, revision=revision)


def _without_video(whole: Any) -> Any:
    """A subclass of a processor's class that loads every part but the one for video."""
    parts = whole.get_attributes()

    class WithoutVideo(whole):  # type: ignore[misc]
        # SmolVLM2 reads these for every prompt.
        video_processor = SimpleNamespace(num_frames=None, fps=None)

        @classmethod
        def get_attributes(cls) -> list[str]:
            return [part for part in parts if part != _VIDEO]

        @classmethod
        def from_dict(cls, given: dict[str, Any], **more: Any) -> Any:
            # SmolVLM2 has no default for the part.
            return super().from_dict({**given, _VIDEO: None}, **more)

    # transformers looks some settings up by the class's name.
    WithoutVideo.__name__ = whole.__name__
    return WithoutVideo


def _has_vision(source: str, revision: str | None) -> bool:
    """Whether the model takes pictures, which its configuration alone tells."""
    import transformers

    config = transformers.AutoConfig.from_pretrained(source, revision=revision)
    return type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING


def _content(part: str | Blob) -> dict[str, Any]:
    """One part as a chat template takes it."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image", "image": images.view(part.data)}


def _only_text(parts: Parts) -> str:
    """A prompt for a text-only model, from which no picture may go unnoticed."""
    if any(isinstance(part, Blob) for part in parts):
        raise ValueError("it reads only text. Add --no-images")
    return text_of(parts)


def _chat(content: object, system: object = None) -> list[dict[str, object]]:
    before = [{"role": "system", "content": system}] if system else []
    return [*before, {"role": "user", "content": content}]


def _require_system(templated: Any, chat: list[dict[str, object]], system: str) -> None:
    """Raises if the model's chat template would drop the system message."""
    if system and system not in templated.apply_chat_template(chat, tokenize=False):
        raise ValueError("its chat template has no system message. Use --prompt")


class Transformers(Local):
    """A model that reads text, and perhaps pictures, and writes text."""

    extra = "local"
    package = "transformers"
    tasks = frozenset({"text", "yes_no"})

    def __init__(self, spec: str, options: Mapping[str, Any], role: Role) -> None:
        if "system" in options:
            raise InputError("hf/ has no option 'system'. Give it with --system.")
        for name in options:
            if name not in _OPTIONS:
                raise InputError(
                    f"hf/ has no option '{name}'.{suggest(name, _OPTIONS)} "
                    f"It takes {', '.join(_OPTIONS)}."
                )
        super().__init__(spec, options, role)
        self.options.setdefault("max_tokens", _DEFAULT_MAX_TOKENS)
        self.whole_number("batch_size", least=1)
        usual_batch_size = _CUDA_BATCH_SIZE if self.on_cuda else 1
        self.at_once = self.options.pop("batch_size", usual_batch_size)
        if self.device == "cpu":
            # Tiling an image costs fifteen times the time.
            self.options.setdefault("image_splitting", False)
        if self.options.get("temperature") == 0:
            del self.options["temperature"]
            self.options["do_sample"] = False
        elif role.repeats > 1 or self.options.keys() & _IMPLY_SAMPLING:
            # Greedy decoding would give every repeat the same reply.
            self.options.setdefault("do_sample", True)

    @functools.cached_property
    def sees_pictures(self) -> bool:
        # A model whose configuration cannot be read is reported when it is loaded.
        with contextlib.suppress(Exception):
            return _has_vision(self.source, self.options.get("revision"))
        return True

    def load(self) -> None:
        import torch
        import transformers

        relay_transformers()
        revision = self.options.get("revision")
        if _has_vision(self.source, revision):
            self._load_for_pictures(revision)
            load = transformers.AutoModelForImageTextToText.from_pretrained
        else:
            self._load_for_text(revision)
            load = transformers.AutoModelForCausalLM.from_pretrained
        self._tokenizer.padding_side = "left"
        loading = {"revision": revision, "dtype": getattr(torch, self.options["dtype"])}
        if self.device == "auto":
            # It is spread over the GPUs as it loads, and cannot be moved afterwards.
            self._model = load(self.source, **loading, device_map="auto")
        else:
            self._model = load(self.source, **loading)
            self._model.to(self.device)
        self._model.eval()
        self._remember_features()

    def _load_for_pictures(self, revision: str | None) -> None:
        self._processor = _load_processor(self.source, revision)
        self._tokenizer = self._processor.tokenizer
        if "image_splitting" in self.options:
            image_processor = self._processor.image_processor
            if hasattr(image_processor, "do_image_splitting"):
                image_processor.do_image_splitting = self.options["image_splitting"]

    def _load_for_text(self, revision: str | None) -> None:
        from transformers import AutoTokenizer

        self._processor = None
        self._tokenizer = AutoTokenizer.from_pretrained(self.source, revision=revision)
        if self._tokenizer.pad_token is None:
            self._tokenizer.pad_token = self._tokenizer.eos_token
        if self._tokenizer.chat_template is None:
            self._tokenizer.chat_template = _NO_CHAT

    def _remember_features(self) -> None:
        """Has the model reuse its encoding of the pictures in `_showing`.

        A drawing's scoring points all show one image, and encoding it is nine tenths
        of the work.
        """
        self._showing: tuple[Picture, ...] = ()
        core = getattr(self._model, "model", None)
        encode = getattr(core, "get_image_features", None)
        if core is None or encode is None:
            return
        recent: OrderedDict[tuple[Picture, ...], Any] = OrderedDict()

        # Generation reads the method's signature to tell which inputs are the image's.
        @functools.wraps(encode)
        def remembered(*args: Any, **kwargs: Any) -> Any:
            if not self._showing:
                return encode(*args, **kwargs)
            if self._showing not in recent:
                if len(recent) >= (self.at_once or 1):
                    # The one that was used longest ago makes room.
                    recent.popitem(last=False)
                recent[self._showing] = encode(*args, **kwargs)
            recent.move_to_end(self._showing)
            return recent[self._showing]

        core.get_image_features = remembered

    def _inputs(self, prompts: Sequence[Parts], system: str = "") -> Any:
        """The prompts as one batch of tensors on the model's device."""
        settings: dict[str, Any] = {
            "add_generation_prompt": True,
            "tokenize": True,
            "return_dict": True,
            "return_tensors": "pt",
        }
        if "enable_thinking" in self.options:
            settings["enable_thinking"] = self.options["enable_thinking"]
        padding = len(prompts) > 1
        if self._processor is None:
            chats = [_chat(_only_text(parts), system) for parts in prompts]
            _require_system(self._tokenizer, chats[0], system)
            inputs = self._tokenizer.apply_chat_template(
                chats, padding=padding, **settings
            )
            return inputs.to(self._model.device)
        said = [_content(system)] if system else None
        chats = [_chat([_content(part) for part in parts], said) for parts in prompts]
        _require_system(self._processor, chats[0], system)
        inputs = self._processor.apply_chat_template(
            chats, processor_kwargs={"padding": padding}, **settings
        )
        return inputs.to(self._model.device, dtype=self._model.dtype)

    def respond(
        self, request: Request, parts: Parts, given_up: threading.Event
    ) -> Response:
        import torch

        self._showing = request.pictures if request.task == "yes_no" else ()
        with torch.inference_mode():
            inputs = self._inputs([parts], request.system)
            if request.task == "yes_no":
                return Response(self._yes_or_no(inputs))
            replies = self._generate(request, inputs, [given_up])
            return Response(replies[0])

    def respond_together(
        self, turns: Sequence[Turn]
    ) -> Iterable[tuple[Turn, Response]]:
        """Answers the calls for greedy text as one batch.

        A sampled reply would depend on the others in its batch.
        """
        import torch

        if self.options.get("do_sample", self._model.generation_config.do_sample):
            return ()
        greedy = []
        for turn in turns:
            request = turn.request
            has_same_system = request.system == turns[0].request.system
            if request.task == "text" and not request.retry and has_same_system:
                greedy.append(turn)
        if len(greedy) < 2:
            return ()
        self._showing = ()
        with torch.inference_mode():
            inputs = self._inputs(
                [turn.parts for turn in greedy], turns[0].request.system
            )
            given_up = [turn.given_up for turn in greedy]
            replies = self._generate(greedy[0].request, inputs, given_up)
        responses = [Response(reply) for reply in replies]
        return zip(greedy, responses, strict=True)

    def _first_tokens(self, word: str) -> list[int]:
        """The tokens that can start this word, with or without a capital or a space."""
        tokenizer = self._tokenizer
        firsts = set()
        for form in (word, word.lower(), f" {word}", f" {word.lower()}"):
            tokens = tokenizer.encode(form, add_special_tokens=False)
            # Some tokenizers make the space a token of its own.
            if tokenizer.decode(tokens[:1]).strip():
                firsts.add(tokens[0])
        return sorted(firsts)

    def _yes_or_no(self, inputs: Any) -> Reply:
        """Weighs "Yes" against "No" as the next token, without generating."""
        logits = self._model(**inputs, logits_to_keep=1).logits[0, -1].float()
        for_yes = logits[self._first_tokens("Yes")].logsumexp(0)
        for_no = logits[self._first_tokens("No")].logsumexp(0)
        yes = float((for_yes - for_no).sigmoid())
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
        """A reply to each prompt in `inputs`, each stopped once it is given up."""
        import torch

        def is_given_up(tokens: Any, *_: Any, **__: Any) -> Any:
            flags = [event.is_set() for event in given_up]
            return torch.tensor(flags, device=tokens.device)

        settings = {}
        for name in _SAMPLING:
            if name in self.options:
                settings[name] = self.options[name]
        if request.retry:
            # Greedy decoding would repeat the reply that was of no use.
            settings.setdefault("do_sample", True)
        torch.manual_seed(self.seed(request))
        sequences = self._model.generate(
            **inputs,
            **settings,
            max_new_tokens=self.options["max_tokens"],
            stopping_criteria=[is_given_up],
        )
        padded_length = inputs["input_ids"].shape[1]
        outputs = sequences[:, padded_length:].tolist()
        prompt_lengths = inputs["attention_mask"].sum(1).tolist()
        replies = []
        for output, prompt_length in zip(outputs, prompt_lengths, strict=True):
            replies.append(self._reply(output, prompt_length))
        return replies

    def _reply(self, output: list[int], prompt_length: int) -> Reply:
        """The reply in these new tokens, up to the first that ends it."""
        stops = self._model.generation_config.eos_token_id
        if not isinstance(stops, list):
            stops = [stops]
        ended = False
        for length, token in enumerate(output, 1):
            if token in stops:
                output = output[:length]
                ended = True
                break
        return Reply(
            text=self._tokenizer.decode(output, skip_special_tokens=True).strip(),
            ending="done" if ended else "truncated",
            usage=Usage(input=prompt_length, output=len(output)),
            served_by=getattr(self._model.config, "_commit_hash", None),
        )
