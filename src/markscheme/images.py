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
"""The most pixels along either side of a picture that a judge is shown."""
EXTENSIONS = frozenset({
    ".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif",
})  # fmt: skip

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_SIGNATURES = {"png": b"\x89PNG", "jpeg": b"\xff\xd8", "gif": b"GIF8"}
_EXIF_ORIENTATION = 0x0112
_PNG_BIT_DEPTH_AT = 24  # the position of that byte in the file
_SHARE_THAT_MATTERS = 0.02  # of a picture's pixels
_SMALLEST_SENT = 16  # pixels, below which a picture for a model is shrunk no further
_SMALLEST_THUMBNAIL = 64  # the same, for a page
_LIKENESS_SIDE = 32  # pixels
_DARKEST_MARGIN = 235  # a grey level: anything darker counts as drawn
_ALIKE = 0.97  # two likenesses that correlate above this are of one picture

# Pillow warns of large images and odd metadata, both handled here. A narrower filter
# would not be thread-safe.
warnings.filterwarnings("ignore", module=r"PIL\.")


class BadImage(Exception):
    """A picture that cannot be used. The message completes a sentence about it."""


def _file_kind(data: bytes) -> str:
    for kind, signature in _SIGNATURES.items():
        if data.startswith(signature):
            return kind
    return "webp" if data[8:12] == b"WEBP" else "img"


def content_name(data: bytes) -> str:
    """The file name that a picture is stored under, made from its bytes."""
    return f"{hashlib.sha256(data).hexdigest()}.{_file_kind(data)}"


def read_file(path: Path) -> bytes:
    """A picture's bytes. Raises BadImage if it is missing, unreadable or too large."""
    try:
        if not path.is_file():
            raise BadImage("does not exist")
        if path.stat().st_size > limits.IMAGE_BYTES:
            megabytes = limits.IMAGE_BYTES // limits.MEGABYTE
            raise BadImage(f"is over the limit of {megabytes} MB")
        return path.read_bytes()
    except OSError as error:
        raise BadImage(f"cannot be read ({error.strerror})") from None


def _open(data: bytes) -> Image.Image:
    """Opens a picture and checks its size, reading only its header."""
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
    """Raises BadImage unless the picture is whole."""
    # A PNG's checksums tell that without decoding it.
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


def pages(data: bytes) -> int:
    """How many pages a picture has. Only a TIFF can have more than its first."""
    image = _open(data)
    try:
        return int(getattr(image, "n_frames", 1)) if image.format == "TIFF" else 1
    except Exception as error:
        raise BadImage(f"is damaged or cut off ({error})") from None


def _on_white(rgba: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", rgba.size, "white"), rgba)


def view(data: bytes) -> Image.Image:
    """The picture as a person sees it: upright, in RGB, and on white if transparent."""
    image = _load(data)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I") or image.mode == "F":
        image = _eight_bit(image)
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        image = _through_profile(image)
    if image.has_transparency_data:
        image = _on_white(image.convert("RGBA"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    image.info.clear()
    return image


def needs_its_transparency(data: bytes) -> bool:
    """Whether merely dropping the alpha channel changes much of the picture."""
    if not _open(data).has_transparency_data:
        return False
    image = _load(data).convert("RGBA")
    changes = ImageChops.difference(_on_white(image).convert("L"), image.convert("L"))
    changed_by_half = sum(changes.histogram()[128:])
    return changed_by_half > _SHARE_THAT_MATTERS * image.width * image.height


def _eight_bit(image: Image.Image) -> Image.Image:
    """A 16-bit or floating-point picture in 8 bits. Pillow would clip it to white."""
    import numpy as np

    values = np.asarray(image)
    if image.mode != "F" or values.max() > 255:
        white = 65535
    elif values.max() > 1:
        white = 255
    else:
        white = 1
    scaled = values.astype(np.float32) * (255 / white)
    grey = np.rint(scaled).clip(0, 255).astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _through_profile(image: Image.Image) -> Image.Image:
    """The picture in sRGB by its own colour profile, or as it is if that is broken."""
    from PIL import ImageCms

    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, profile, srgb, outputMode="RGB")
    except (OSError, ImageCms.PyCMSError):
        return image
    return converted or image


def encode(image: Image.Image, kind: str = "png", **settings: int) -> Blob:
    out = io.BytesIO()
    image.save(out, kind.upper(), **settings)
    return Blob(f"image/{kind}", out.getvalue())


def as_png(image: Image.Image) -> bytes:
    """A picture that a user's code made, as a file."""
    # A PNG cannot hold CMYK.
    return encode(image.convert("RGB") if image.mode == "CMYK" else image).data


def _fitted_size(width: int, height: int, side: int) -> tuple[int, int]:
    """This size, scaled down if need be so that neither side is over `side`."""
    longest = max(width, height, side)
    return max(1, width * side // longest), max(1, height * side // longest)


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    target = _fitted_size(image.width, image.height, side)
    if target == image.size:
        return image
    return image.resize(target, Image.Resampling.LANCZOS)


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
    """Whether any chunk of a PNG, apart from its pixels, could hold an orientation."""
    # Chunks follow an 8-byte signature. Each has a length, a type, its data and a
    # checksum, and all but the data take 4 bytes.
    start = 8
    while start < len(png):
        length = int.from_bytes(png[start : start + 4])
        chunk_type = png[start + 4 : start + 8]
        end = start + length + 12
        if chunk_type != b"IDAT":
            chunk = png[start:end]
            for word in (b"eXIf", b"Raw profile", b"tiff:Orientation"):
                if word in chunk:
                    return True
        start = end
    return False


def _quickly_for_judge(data: bytes) -> Blob | None:
    """Prepares the commonest drawing, a plain 8-bit PNG, in half of Pillow's time.

    Returns None for any other, which is left to Pillow.
    """
    header = _open(data)
    if header.format != "PNG" or header.mode not in ("RGB", "RGBA", "L"):
        return None
    if data[_PNG_BIT_DEPTH_AT] != 8:
        return None
    if "transparency" in header.info or _may_be_turned(data):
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
        # The quality is Pillow's default, and no metadata is kept.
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
    if picture.recipe == "judge" and not picture.rotate:
        if blob := _quickly_for_judge(data):
            return blob
    image = view(data)
    if picture.rotate:
        image = image.rotate(picture.rotate, expand=True)
    if picture.recipe == "figure":
        return encode(image)
    return encode(_shrunk(image, JUDGE_SIDE), "jpeg")


def within(blob: Blob, side: int, size_in_bytes: int) -> Blob:
    """The same blob if it meets both limits, or else the best picture that does."""
    if len(blob.data) <= size_in_bytes and max(size(blob.data)) <= side:
        return blob
    # PNG is tried first, then JPEG at the same size, then ever smaller JPEGs.
    image = _shrunk(view(blob.data), side)
    blob = encode(image)
    while len(blob.data) > size_in_bytes and max(image.size) > _SMALLEST_SENT:
        if blob.mime == "image/jpeg":
            image = _shrunk(image, max(image.size) * 3 // 4)
        blob = encode(image, "jpeg", quality=90)
    return blob


def thumbnail(data: bytes, rotate: int, side: int, size_in_bytes: int) -> Blob:
    """A copy for a web page, as large as fits both limits."""
    image = view(data).rotate(rotate, expand=True)
    while True:
        image.thumbnail((side, side), Image.Resampling.BICUBIC, reducing_gap=1)
        blob = encode(image, "webp", quality=70, method=2)
        if len(blob.data) <= size_in_bytes or side <= _SMALLEST_THUMBNAIL:
            return blob
        # Bytes fall a little more slowly than area, and each try takes off a tenth
        # at least.
        scale = min(0.9, (size_in_bytes / len(blob.data)) ** 0.6)
        side = int(max(image.size) * scale)


def patches(ink: Any) -> tuple[Any, dict[int, tuple[int, int, int, int]]]:
    """Finds the connected patches in an array that is true where there is ink.

    Returns the label of each pixel's patch, and the box of each inked patch by label.
    """
    import numpy as np

    labels = _vips().Image.new_from_array(ink.astype(np.uint8)).labelregions().numpy()
    rows, columns = np.nonzero(ink)
    if not len(rows):
        return labels, {}
    # Once sorted by label, each patch's pixels are one run.
    pixel_labels = labels[rows, columns]
    order = np.argsort(pixel_labels, kind="stable")
    inked, starts = np.unique(pixel_labels[order], return_index=True)
    lefts = np.minimum.reduceat(columns[order], starts).tolist()
    tops = np.minimum.reduceat(rows[order], starts).tolist()
    rights = (np.maximum.reduceat(columns[order], starts) + 1).tolist()
    bottoms = (np.maximum.reduceat(rows[order], starts) + 1).tolist()
    boxes = zip(lefts, tops, rights, bottoms, strict=True)
    return labels, dict(zip(inked.tolist(), boxes, strict=True))


def likeness(data: bytes) -> bytes:
    """A small grey copy of what is drawn, without its margins, for `look_alike`."""
    grey = view(data).convert("L")
    grey.thumbnail((512, 512), Image.Resampling.BOX)
    ink = grey.point(lambda level: 255 if level < _DARKEST_MARGIN else 0)
    drawn = grey.crop(ink.getbbox())
    small = drawn.resize((_LIKENESS_SIDE, _LIKENESS_SIDE), Image.Resampling.BOX)
    return small.tobytes()


def look_alike(likenesses: Sequence[bytes]) -> list[tuple[int, int]]:
    """The pairs that are one picture at another size, margin or quality.

    Each pair is two positions in `likenesses`, the earlier first.
    """
    import numpy as np

    pixels = np.frombuffer(b"".join(likenesses), np.uint8)
    rows = pixels.reshape(-1, _LIKENESS_SIDE**2).astype(np.float32)
    # Once centred and scaled, the product of two rows is their correlation.
    rows -= rows.mean(1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)
    pairs = []
    for later in range(len(rows)):
        correlations = rows[:later] @ rows[later]
        for earlier in np.flatnonzero(correlations > _ALIKE):
            pairs.append((int(earlier), later))
    return pairs
