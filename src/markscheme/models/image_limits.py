"""A service's limits on the images of one request, and how to keep within them."""

from dataclasses import dataclass

from markscheme import images
from markscheme.models.base import Parts
from markscheme.schema.calls import Blob


@dataclass(frozen=True, kw_only=True)
class ImageLimits:
    """The most that a service takes in one request."""

    count: int
    each: int
    """Bytes of base64 in one image."""
    total: int
    """Bytes of base64 in all the images."""
    side: int = 1 << 16
    """Pixels along an image's longer side."""
    many: tuple[int, int] | None = None
    """A count and a side: past that many images, that is the longest side."""

    def fit(self, parts: Parts) -> Parts:
        """The parts, with images that are too large replaced by smaller copies."""
        blobs = [part for part in parts if isinstance(part, Blob)]
        side = self.side
        if self.many:
            many, side_for_many = self.many
            if len(blobs) > many:
                side = side_for_many

        # Base64 takes four bytes for every three.
        each = self.each * 3 // 4
        total = self.total * 3 // 4
        if sum(min(len(blob.data), each) for blob in blobs) > total:
            each = min(each, total // len(blobs))

        fitted: list[str | Blob] = []
        for part in parts:
            if isinstance(part, Blob):
                part = images.within(part, side, each)
            fitted.append(part)
        return fitted
