"""The overall scores on the release's leaderboard, at the pinned commit."""

from markscheme.schema.findings import Published

CREDIT = "From the README of OpenGVLab/GenExam at 6f324dd1 (Wang et al., MIT licence)."
CAUTION = (
    "Judged by GPT-5 on all 1,000 items as released, so not comparable with scores "
    "from another judge. Nearly all are means over subjects."
)
# The model, its strict score and its relaxed score, in percent.
SCORES = (
    ("GPT-Image-2", 74.6, 93.8),
    ("Nano Banana Pro", 72.7, 93.7),
    ("Nano Banana 2", 64.1, 92.6),
    ("Seedream 5.0", 44.2, 86.4),
    ("GPT-Image-1.5", 43.2, 82.3),
    ("GPT-Image-1", 12.1, 62.6),
    ("Seedream 4.5", 11.3, 58.8),
    ("FLUX.2 max", 8.5, 61.9),
    ("Seedream 4.0", 7.2, 53.0),
    ("Imagen-4-Ultra", 6.9, 53.4),
    ("Gemini-2.5-Flash-Image", 3.9, 55.9),
    ("FLUX.2 dev", 2.1, 42.9),
    ("Qwen-Image-2512", 1.5, 35.8),
    ("Qwen-Image", 0.3, 27.5),
    ("Seedream 3.0", 0.2, 23.4),
    ("FLUX.1 Kontext max", 0.0, 28.5),
    ("HiDream-I1-Full", 0.0, 22.3),
    ("HunyuanImage-3.0", 0.0, 19.1),
    ("FLUX.1 dev", 0.0, 17.6),
    ("Stable Diffusion 3.5 Large", 0.0, 17.0),
    ("FLUX.1 Krea", 0.0, 16.4),
    ("BAGEL (thinking)", 0.0, 13.5),
    ("BLIP3o-NEXT-GRPO-Text-3B", 0.0, 12.6),
    ("Show-o2-7B", 0.0, 12.0),
    ("BAGEL", 0.0, 11.9),
    ("Show-o2-1.5B-HQ", 0.0, 11.0),
    ("Janus-Pro", 0.0, 9.6),
    ("Emu3", 0.0, 8.8),
    ("BLIP3o-8B", 0.0, 7.2),
)


PUBLISHED = Published(
    CREDIT,
    CAUTION,
    [
        (model, round(strict / 100, 3), round(relaxed / 100, 3))
        for model, strict, relaxed in SCORES
    ],
)
