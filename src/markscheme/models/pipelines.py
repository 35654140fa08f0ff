"""Finding out which diffusers pipeline a name stands for, and loading it."""

import inspect
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markscheme.models.base import CallError
from markscheme.models.local import source_of

ENCODER = "text_encoder_4"
"""The part that HiDream's repositories leave out, and the option that names it."""
_HIDREAMS_ENCODER = "meta-llama/Llama-3.1-8B-Instruct"


def _file_of(source: str, revision: str | None, name: str) -> Path | None:
    """One small file of a pipeline, in its folder or from the hub, if it has it."""
    if Path(source).is_dir():
        path = Path(source, name)
        return path if path.is_file() else None
    from huggingface_hub import hf_hub_download

    # The cache comes first, so that a run can be resumed with no network.
    for only_cached in (True, False):
        try:
            found = hf_hub_download(
                source, name, revision=revision, local_files_only=only_cached
            )
        except Exception:  # the hub has many errors, which loading then reports
            continue
        return Path(found)
    return None


def class_name(source: str, revision: str | None) -> str:
    """The name of the pipeline's class, or nothing. No weights are fetched for it."""
    index = _file_of(source, revision, "model_index.json")
    if index is None:
        return ""
    try:
        return str(json.loads(index.read_bytes())["_class_name"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def _draws_from_text(pipeline_class: Any) -> bool:
    """Whether it makes a still picture, and needs no picture to start from."""
    parameters = inspect.signature(pipeline_class.__call__).parameters
    return "prompt" in parameters and not {"image", "num_frames"} & parameters.keys()


def _encoder_parts(source: str, dtype: Any, spread: bool) -> dict[str, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    encoder = AutoModelForCausalLM.from_pretrained(
        source, dtype=dtype, device_map="auto" if spread else None
    )
    return {ENCODER: encoder, "tokenizer_4": AutoTokenizer.from_pretrained(source)}


def load_pipeline(
    source: str, options: Mapping[str, Any], device: str, flag: str
) -> Any:
    """The pipeline on its device. `flag` is for messages."""
    import torch

    revision = options.get("revision")
    name = class_name(source, revision)
    dtype = getattr(torch, options["dtype"])
    loading = {"dtype": dtype, "revision": revision, "variant": options.get("variant")}
    if name.startswith("HiDream"):
        if ENCODER in options:
            encoder = source_of(str(options[ENCODER]))
            loading |= _encoder_parts(encoder, dtype, spread=device == "auto")
        elif not _file_of(source, revision, f"{ENCODER}/config.json"):
            raise CallError(
                "fatal",
                f"{source} needs a Llama text encoder, which it does not hold. Add "
                f"{flag} {ENCODER}={_HIDREAMS_ENCODER}, or the folder of a copy. "
                "That model is gated: accept its licence, and run 'hf auth login'.",
            )
    elif ENCODER in options:
        raise CallError("fatal", f"{flag} {ENCODER} is only for HiDream.")
    if device == "auto":
        # It is spread over the GPUs as it loads, and cannot be moved afterwards.
        return _from_pretrained(source, name, {**loading, "device_map": "balanced"})
    return _from_pretrained(source, name, loading).to(device)


def _from_pretrained(source: str, name: str, loading: Mapping[str, Any]) -> Any:
    import diffusers

    try:
        return diffusers.AutoPipelineForText2Image.from_pretrained(source, **loading)
    except ValueError as error:
        # Its list lacks some pipelines, such as HiDream's.
        if "AutoPipeline can't find" not in str(error):
            raise
    own_class = getattr(diffusers, name, None)
    if own_class is None or not _draws_from_text(own_class):
        raise CallError(
            "fatal",
            f"{source} is a {name}, which diffusers {diffusers.__version__} does not "
            "know to draw from text alone. Upgrade diffusers, or choose another model.",
        )
    return own_class.from_pretrained(source, **loading)
