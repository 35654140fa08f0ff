import io

import pytest
from helpers import picture
from PIL import Image

from markscheme import images, limits
from markscheme.schema.calls import Picture


def sent(data, recipe, rotate=0):
    blob = images.prepare(data, Picture(image="", recipe=recipe, rotate=rotate))
    image = Image.open(io.BytesIO(blob.data))
    assert image.get_format_mimetype() == blob.mime
    return image


def saved(image, kind="PNG", **settings):
    out = io.BytesIO()
    image.save(out, kind, **settings)
    return out.getvalue()


WHITE, RED, GREY = (255, 255, 255), (255, 0, 0), (128, 128, 128)


@pytest.mark.parametrize("recipe", ["figure", "judge"])
@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (picture((0, 0, 0, 0), mode="RGBA"), WHITE),
        (picture((0, 0, 0, 127), mode="RGBA"), GREY),
        (picture((0, 0), mode="LA"), WHITE),
        (picture((128, 255), mode="LA"), GREY),
        (picture(0, mode="P", transparency=0), WHITE),
        (picture("black", transparency=(0, 0, 0)), WHITE),
        (saved(Image.new("RGB", (9, 9), "red").quantize()), RED),
        (picture(32896, mode="I;16"), GREY),
        (picture(1, mode="1"), WHITE),
        (picture((0, 255, 255, 0), mode="CMYK", kind="JPEG"), RED),
        (picture((0, 0, 0, 0), mode="RGBA", kind="WEBP", lossless=True), WHITE),
        (picture("red", kind="JPEG"), RED),
        (picture("red"), RED),
    ],
    ids=range(13),
)
def test_seen_as_a_person_sees_it(data, colour, recipe):
    assert sent(data, recipe).convert("RGB").getpixel((3, 3)) == pytest.approx(
        colour, abs=4
    )


@pytest.mark.parametrize("recipe", ["figure", "judge"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_exif_rotation_is_applied_once(kind, recipe):
    image, exif = Image.new("RGB", (80, 40), "white"), Image.Exif()
    image.paste("red", (0, 0, 40, 40))
    exif[0x0112] = 6
    upright = sent(saved(image, kind, exif=exif), recipe)
    assert upright.size == (40, 80)
    assert upright.getpixel((20, 10)) == pytest.approx(RED, abs=12)
    assert upright.getexif().get(0x0112, 1) == 1


def test_rotation_is_counter_clockwise():
    image = Image.new("RGB", (80, 40), "white")
    image.paste("red", (40, 0, 80, 40))
    assert sent(saved(image), "figure", rotate=90).getpixel((20, 10)) == RED


@pytest.mark.parametrize(
    ("size", "wanted"),
    [
        ((1000, 667), (768, 512)),
        ((333, 1001), (255, 768)),
        ((700, 10), (700, 10)),
        ((5000, 2), (768, 1)),
    ],
)
@pytest.mark.parametrize("recipe", ["judge", "judge-raw"])
def test_a_judge_gets_at_most_768_pixels_rounded_down(size, wanted, recipe):
    assert sent(picture(size=size), recipe).size == wanted


def test_as_released_drops_alpha_byte_for_byte():
    image = Image.effect_noise((1000, 700), 60).convert("RGBA")
    image.putalpha(0)
    expected = saved(
        image.convert("RGB").resize((768, 537), Image.Resampling.LANCZOS), "JPEG"
    )
    assert (
        images.prepare(saved(image), Picture(image="", recipe="judge-raw")).data
        == expected
    )


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_cut_off_file_is_refused(kind):
    data = saved(Image.effect_noise((200, 200), 60).convert("RGB"), kind)
    images.verify(data)
    with pytest.raises(images.BadImage):
        images.verify(data[: len(data) // 2])


def test_too_many_pixels_are_refused_from_the_header():
    with pytest.raises(images.BadImage, match=f"{limits.IMAGE_PIXELS:,}"):
        images.verify(picture(0, (9000, 9000), "1"))
