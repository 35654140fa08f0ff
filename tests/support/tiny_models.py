"""Tiny models with random weights, for architectures whose real checkpoints are too large to test with."""

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
SMOLVLM2 = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
SIGLIP = "google/siglip-base-patch16-224"
_TEXT = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
}


def _template(image):
    return (
        "{% for message in messages %}{% for part in message['content'] %}"
        "{% if part['type'] == 'image' %}"
        + image
        + "{% else %}{{ part['text'] }}{% endif %}{% endfor %}{% endfor %}"
    )


def _tokenizer(**special):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(SMOLVLM, extra_special_tokens=special)


def save_gemma(folder):
    import transformers as t

    tokenizer = _tokenizer(image_token="<soft>", boi_token="<boi>", eoi_token="<eoi>")
    pictures = t.Gemma3ImageProcessorPil(size={"height": 32, "width": 32})
    t.Gemma3Processor(
        pictures, tokenizer, _template("<boi>"), image_seq_length=4
    ).save_pretrained(folder)
    config = t.Gemma3Config(
        text_config={**_TEXT, "head_dim": 16, "vocab_size": len(tokenizer)},
        vision_config={"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2,
                       "image_size": 32, "patch_size": 8},
        mm_tokens_per_image=4,
        image_token_index=tokenizer.image_token_id,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
    )  # fmt: skip
    t.Gemma3ForConditionalGeneration(config).save_pretrained(folder)


def save_qwen(folder):
    import transformers as t

    tokenizer = _tokenizer(
        image_token="<|image_pad|>",
        video_token="<|video_pad|>",
        start_token="<|vision_start|>",
    )
    tokenizer.chat_template = _template("<|vision_start|><|image_pad|>")
    tokenizer.init_kwargs["processor_class"] = tokenizer._processor_class = (
        "Qwen2_5_VLProcessor"
    )
    tokenizer.save_pretrained(folder)
    t.Qwen2VLImageProcessorPil(
        min_pixels=56 * 56, max_pixels=112 * 112
    ).save_pretrained(folder)
    config = t.Qwen2_5_VLConfig(
        text_config={**_TEXT, "vocab_size": len(tokenizer), "bos_token_id": 1, "eos_token_id": 2,
                     "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3], "rope_theta": 1e4}},
        vision_config={"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32,
                       "fullatt_block_indexes": [0]},
        image_token_id=tokenizer.image_token_id,
        video_token_id=tokenizer.video_token_id,
        vision_start_token_id=tokenizer.start_token_id,
    )  # fmt: skip
    t.Qwen2_5_VLForConditionalGeneration(config).save_pretrained(folder)


def save_llama(folder, chats=True):
    """A text-only model, whose tokenizer has no padding token."""
    import transformers as t

    tokenizer = _tokenizer()
    tokenizer.pad_token = None
    tokenizer.chat_template = (
        "User: {{ messages[0]['content'] + '!' }}" if chats else None
    )
    tokenizer.init_kwargs.pop("processor_class", None)
    tokenizer._processor_class = None
    tokenizer.save_pretrained(folder)
    config = t.LlamaConfig(**_TEXT, vocab_size=len(tokenizer))
    t.LlamaForCausalLM(config).save_pretrained(folder)


def save_diffusion(folder):
    import diffusers as d
    import transformers as t

    blocks = {"block_out_channels": (8,), "norm_num_groups": 4}
    unet = d.UNet2DConditionModel(
        sample_size=16, down_block_types=("CrossAttnDownBlock2D",), up_block_types=("CrossAttnUpBlock2D",),
        cross_attention_dim=8, attention_head_dim=2, layers_per_block=1, **blocks,
    )  # fmt: skip
    letters = [chr(code) + end for code in range(33, 127) for end in ("", "</w>")]
    vocabulary = {
        token: n
        for n, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])
    }
    text = t.CLIPTextConfig(
        vocab_size=len(vocabulary), hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2,
        bos_token_id=0, eos_token_id=1,
    )  # fmt: skip
    d.StableDiffusionPipeline(
        vae=d.AutoencoderKL(**blocks),
        text_encoder=t.CLIPTextModel(text),
        tokenizer=t.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77),
        unet=unet,
        scheduler=d.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)


def save_qwen_image(folder):
    import diffusers as d
    import transformers as t

    save_qwen(f"{folder}-encoder")
    d.QwenImagePipeline(
        scheduler=d.FlowMatchEulerDiscreteScheduler(),
        vae=d.AutoencoderKLQwenImage(
            base_dim=8, z_dim=4, dim_mult=[1, 2], num_res_blocks=1, temperal_downsample=[False],
            latents_mean=[0.0] * 4, latents_std=[1.0] * 4,
        ),
        text_encoder=t.Qwen2_5_VLForConditionalGeneration.from_pretrained(f"{folder}-encoder"),
        tokenizer=t.AutoTokenizer.from_pretrained(f"{folder}-encoder"),
        transformer=d.QwenImageTransformer2DModel(
            in_channels=16, out_channels=4, num_layers=1, attention_head_dim=16, num_attention_heads=2,
            joint_attention_dim=_TEXT["hidden_size"], axes_dims_rope=(8, 4, 4),
        ),
    ).save_pretrained(folder)  # fmt: skip


def save_hidream(folder):
    """With its Llama encoder, which is also saved as `FOLDER-encoder`."""
    import diffusers as d
    import transformers as t

    save_llama(f"{folder}-encoder")
    tokenizer = _tokenizer()
    width = _TEXT["hidden_size"]
    clip = t.CLIPTextConfig(
        vocab_size=len(tokenizer), hidden_size=8, intermediate_size=8, projection_dim=8, num_hidden_layers=1,
        num_attention_heads=2, max_position_embeddings=128, bos_token_id=0, eos_token_id=2,
    )  # fmt: skip
    t5 = t.T5Config(vocab_size=len(tokenizer), d_model=width, d_kv=8, d_ff=8, num_layers=1, num_heads=2)  # fmt: skip
    d.HiDreamImagePipeline(
        scheduler=d.FlowMatchEulerDiscreteScheduler(),
        # The pipeline always draws 128 latent pixels a side, which large patches make quick.
        vae=d.AutoencoderKL(
            block_out_channels=(4,), norm_num_groups=2, shift_factor=0.0, mid_block_add_attention=False
        ),
        text_encoder=t.CLIPTextModelWithProjection(clip), tokenizer=tokenizer,
        text_encoder_2=t.CLIPTextModelWithProjection(clip), tokenizer_2=tokenizer,
        text_encoder_3=t.T5EncoderModel(t5), tokenizer_3=tokenizer,
        text_encoder_4=t.AutoModelForCausalLM.from_pretrained(f"{folder}-encoder"),
        tokenizer_4=t.AutoTokenizer.from_pretrained(f"{folder}-encoder"),
        transformer=d.HiDreamImageTransformer2DModel(
            patch_size=8, in_channels=4, num_layers=1, num_single_layers=1, attention_head_dim=8,
            num_attention_heads=2, caption_channels=[width, width], text_emb_dim=16, axes_dims_rope=(4, 2, 2),
            llama_layers=(0, 0),
        ),
    ).save_pretrained(folder)  # fmt: skip


def save_clip(folder):
    import transformers as t

    letters = [chr(code) + end for code in range(33, 127) for end in ("", "</w>")]
    vocabulary = {
        token: n
        for n, token in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])
    }
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    pictures = t.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32)
    t.CLIPProcessor(
        pictures, t.CLIPTokenizer(vocab=vocabulary, merges=[])
    ).save_pretrained(folder)
    text = {
        **sizes,
        "vocab_size": len(vocabulary),
        "bos_token_id": 0,
        "eos_token_id": 1,
    }
    t.set_seed(1)
    config = t.CLIPConfig(
        text_config=text,
        vision_config={**sizes, "image_size": 32, "patch_size": 8},
        projection_dim=2,
    )
    t.CLIPModel(config).save_pretrained(folder)
