"""The one place that decodes and prepares pictures."""

import hashlib
import io
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageOps

from markscheme import limits
from markscheme.schema.calls import Blob, Picture

JUDGE_SIDE = 768
EXTENSIONS = frozenset(
    {
        ".png",
        ".jpg",
        ".jpeg",
        ".jfif",
        ".webp",
        ".gif",
        ".bmp",
        ".tif",
        ".tiff",
        ".avif",
    }
)

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_EXIF_ORIENTATION = 0x0112
_LIKENESS_SIDE = 32

# Pillow warns of large images and odd metadata, both handled here. A narrower filter would not be thread-safe.
warnings.filterwarnings("ignore", module=r"PIL\.")


class BadImage(Exception):
    """The message completes a sentence about the file."""


def _file_kind(data: bytes) -> str:
    for magic, kind in ((b"\x89PNG", "png"), (b"\xff\xd8", "jpeg"), (b"GIF8", "gif")):
        if data.startswith(magic):
            return kind
    return "webp" if data[8:12] == b"WEBP" else "img"


def content_name(data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}.{_file_kind(data)}"


def read_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadImage("does not exist")
        if path.stat().st_size > limits.IMAGE_BYTES:
            raise BadImage(
                f"is over the limit of {limits.IMAGE_BYTES // limits.MEGABYTE} MB"
            )
        return path.read_bytes()
    except OSError as error:
        raise BadImage(f"cannot be read ({error.strerror})") from None


def _open(data: bytes) -> Image.Image:
    """Reads only the header."""
    too_large = BadImage(f"has more than the limit of {limits.IMAGE_PIXELS:,} pixels")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception:  # each of Pillow's decoders has its own errors
        raise BadImage("is not a PNG, JPEG, WebP or other common image") from None
    if image.width * image.height > limits.IMAGE_PIXELS:
        raise too_large
    return image


def _load(data: bytes) -> Image.Image:
    image = _open(data)
    try:
        image.load()
    except Exception as error:
        raise BadImage(f"is damaged or cut off ({error})") from None
    return image


def verify(data: bytes) -> None:
    """Raises BadImage unless the picture is whole. A PNG's checksums tell that without decoding it."""
    if _file_kind(data) == "png":
        image = _open(data)
        try:
            image.verify()
            return
        except Exception:  # a stricter test than decoding, which has the last word
            pass
    _load(data)


def size(data: bytes) -> tuple[int, int]:
    return _open(data).size


def view(data: bytes) -> Image.Image:
    """The picture as a person sees it: upright, in RGB, with white behind what is transparent."""
    image = _load(data)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I") or image.mode == "F":
        image = _eight_bit(image)
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        image = _through_profile(image)
    if image.has_transparency_data:
        image = image.convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    image = image if image.mode == "RGB" else image.convert("RGB")
    image.info.clear()
    return image


def needs_its_transparency(data: bytes) -> bool:
    """Whether a share of the picture that matters changes when its alpha channel is merely dropped."""
    if not _open(data).has_transparency_data:
        return False
    image = _load(data).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    changes = ImageChops.difference(
        on_white.convert("L"), image.convert("L")
    ).histogram()
    return sum(changes[128:]) > 0.02 * image.width * image.height


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    import numpy as np

    values = np.asarray(image)
    top = (
        65535
        if image.mode != "F" or values.max() > 255
        else 255
        if values.max() > 1
        else 1
    )
    grey = (
        np.rint(values.astype(np.float32) * (255 / top)).clip(0, 255).astype(np.uint8)
    )
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _through_profile(image: Image.Image) -> Image.Image:
    from PIL import ImageCms

    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        return (
            ImageCms.profileToProfile(
                image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
            or image
        )
    except (OSError, ImageCms.PyCMSError):
        return image


def encode(image: Image.Image, kind: str = "png", **settings: int) -> Blob:
    out = io.BytesIO()
    image.save(out, kind.upper(), **settings)
    return Blob(f"image/{kind}", out.getvalue())


def _fitted_size(width: int, height: int, side: int) -> tuple[int, int]:
    longest = max(width, height, side)
    return max(1, width * side // longest), max(1, height * side // longest)


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    target = _fitted_size(image.width, image.height, side)
    return (
        image
        if target == image.size
        else image.resize(target, Image.Resampling.LANCZOS)
    )


def _is_plain(image: Image.Image) -> bool:
    """Whether every decoder shows these bytes alike."""
    return (
        image.format in ("PNG", "JPEG")
        and image.mode in ("RGB", "L")
        and not image.has_transparency_data
        and image.getexif().get(_EXIF_ORIENTATION, 1) == 1
    )


@cache
def _vips() -> Any:
    import pyvips

    # Pictures are prepared on several threads already, and none is seen twice.
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    return pyvips


def _may_be_turned(png: bytes) -> bool:
    """Whether any chunk but the pixels' could hold an orientation."""
    start = 8
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        chunk = b"" if png[start + 4 : start + 8] == b"IDAT" else png[start:end]
        if any(
            word in chunk for word in (b"eXIf", b"Raw profile", b"tiff:Orientation")
        ):
            return True
        start = end
    return False


def _quickly_for_judge(data: bytes) -> Blob | None:
    """The commonest drawing, a plain 8-bit PNG, in half of Pillow's time. None leaves it to Pillow."""
    header = _open(data)
    plain = (
        header.format == "PNG" and header.mode in ("RGB", "RGBA", "L") and data[24] == 8
    )
    if not plain or "transparency" in header.info or _may_be_turned(data):
        return None
    vips = _vips()
    width, height = _fitted_size(header.width, header.height, JUDGE_SIDE)
    try:
        image = vips.Image.pngload_buffer(data, access="sequential", fail_on="error")
        if header.mode == "RGBA":
            image = image.flatten(background=255)
        if (width, height) != header.size:
            image = image.resize(
                width / header.width, vscale=height / header.height, kernel="lanczos3"
            )
        blob = Blob("image/jpeg", image.jpegsave_buffer(Q=75, keep=0))
    except vips.Error:
        return None
    return blob if (image.width, image.height) == (width, height) else None


def prepare(data: bytes, picture: Picture) -> Blob:
    """The bytes that a model is sent."""
    if picture.recipe == "judge-raw":
        image = _load(data)
        # Modes that JPEG cannot hold lose their alpha channel; the rest go as they are.
        if image.mode not in ("RGB", "L", "1", "CMYK"):
            image = image.convert("RGB")
        return encode(_shrunk(image, JUDGE_SIDE), "jpeg")
    if picture.recipe == "figure" and not picture.rotate and _is_plain(_load(data)):
        return Blob(f"image/{_file_kind(data)}", data)
    if (
        picture.recipe == "judge"
        and not picture.rotate
        and (blob := _quickly_for_judge(data))
    ):
        return blob
    image = view(data)
    if picture.rotate:
        image = image.rotate(picture.rotate, expand=True)
    return (
        encode(image)
        if picture.recipe == "figure"
        else encode(_shrunk(image, JUDGE_SIDE), "jpeg")
    )


def within(blob: Blob, side: int, size_in_bytes: int) -> Blob:
    """The same blob if it meets both limits, or else the best picture that does."""
    if len(blob.data) <= size_in_bytes and max(size(blob.data)) <= side:
        return blob
    image = _shrunk(view(blob.data), side)
    blob = encode(image)
    while len(blob.data) > size_in_bytes and max(image.size) > 16:
        if blob.mime == "image/jpeg":
            image = _shrunk(image, max(image.size) * 3 // 4)
        blob = encode(image, "jpeg", quality=90)
    return blob


def thumbnail(data: bytes, rotate: int, side: int, size_in_bytes: int) -> Blob:
    """For a page: as large as fits both limits."""
    image = view(data).rotate(rotate, expand=True)
    while True:
        image.thumbnail((side, side), Image.Resampling.BICUBIC, reducing_gap=1)
        blob = encode(image, "webp", quality=70, method=2)
        if len(blob.data) <= size_in_bytes or side <= 64:
            return blob
        side = int(max(image.size) * min(0.9, (size_in_bytes / len(blob.data)) ** 0.6))


def patches(ink: Any) -> tuple[Any, dict[int, tuple[int, int, int, int]]]:
    """For an array of ink or none: each pixel's connected patch, and each inked patch's box."""
    import numpy as np

    labels = _vips().Image.new_from_array(ink.astype(np.uint8)).labelregions().numpy()
    ys, xs = np.nonzero(ink)
    names, which = np.unique(labels[ys, xs], return_inverse=True)
    order = np.argsort(which, kind="stable")
    starts = np.searchsorted(which[order], np.arange(len(names)))
    edges = [
        pick.reduceat(axis[order], starts) + add
        for pick, add in ((np.minimum, 0), (np.maximum, 1))
        for axis in (xs, ys)
        if len(names)
    ]
    return labels, {
        int(name): (int(a), int(b), int(c), int(d))
        for name, a, b, c, d in zip(names, *edges, strict=False)
    }


def likeness(data: bytes) -> bytes:
    """A small grey copy of what is drawn, without its margins, for `look_alike`."""
    grey = view(data).convert("L")
    grey.thumbnail((512, 512), Image.Resampling.BOX)
    drawn = grey.crop(grey.point(lambda value: 255 * (value < 235)).getbbox())
    return drawn.resize(
        (_LIKENESS_SIDE, _LIKENESS_SIDE), Image.Resampling.BOX
    ).tobytes()


def look_alike(likenesses: Sequence[bytes]) -> list[tuple[int, int]]:
    """The pairs, earlier one first, that are one picture at another size, margin or quality."""
    import numpy as np

    rows = (
        np.frombuffer(b"".join(likenesses), np.uint8)
        .reshape(-1, _LIKENESS_SIDE**2)
        .astype(np.float32)
    )
    rows -= rows.mean(1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    return [
        (int(earlier), later)
        for later in range(len(rows))
        for earlier in np.flatnonzero(rows[:later] @ rows[later] > 0.97)
    ]
