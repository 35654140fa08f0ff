"""The benchmark's inputs: GenExam's questions in its own layout, and a distinct drawing for each."""

import io
import json
import shutil
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image, ImageDraw

SIZE = 1000


def drawing(seed):
    """Lines on a faintly noisy page, as generators give: 1024 pixels, and about 1 MB as a PNG."""
    dice = np.random.default_rng(seed)
    page = Image.new("RGB", (1024, 1024), (246, 246, 246))
    pen = ImageDraw.Draw(page)
    for _ in range(30):
        pen.line(
            dice.integers(0, 1024, 4).tolist(),
            tuple(dice.integers(0, 200, 3).tolist()),
            4,
        )
    out = io.BytesIO()
    Image.fromarray(
        np.asarray(page) + dice.integers(0, 4, (1024, 1024, 3), dtype=np.uint8)
    ).save(out, "PNG", compress_level=3)
    return out.getvalue()


def tagged(png, tag):
    """The same picture as another file, so that no digest matches."""
    chunk = b"tEXt" + f"copy\0{tag}".encode()
    return (
        png[:33]
        + struct.pack(">I", len(chunk) - 4)
        + chunk
        + struct.pack(">I", zlib.crc32(chunk))
        + png[33:]
    )


def build(data, folder, times=1, drawn=None):
    """Writes `folder/exam` and `folder/drawn`. A reference that the copy lacks is replaced by one that it has."""
    if (folder / "ready").exists():
        return folder
    records = [
        json.loads(line)
        for line in (data / "data/annotations/All_Subjects.jsonl")
        .read_bytes()
        .splitlines()
    ]
    shutil.copytree(
        data / "data/images",
        folder / "exam/data/images",
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
    )
    present = [
        r["image_path"]
        for r in records
        if (data / "data/images" / r["image_path"]).exists()
    ]
    (folder / "drawn").mkdir(exist_ok=True)

    def item(number):
        record, copy = dict(records[number % SIZE]), number // SIZE
        png = (
            tagged((drawn / f"{record['id']}_0.png").read_bytes(), copy)
            if drawn
            else drawing(number)
        )
        record["id"] += f"_{copy}"
        (folder / f"drawn/{record['id']}.png").write_bytes(png)
        if record["image_path"] not in present:
            record["image_path"] = present[number % len(present)]
        record["scoring_points"] = [
            {**p, "question": f"[point] {p['question']}"}
            for p in record["scoring_points"]
        ]
        return json.dumps(record) + "\n"

    (folder / "exam/data/annotations").mkdir(exist_ok=True)
    with ThreadPoolExecutor(2) as threads:
        (folder / "exam/data/annotations/All_Subjects.jsonl").write_text(
            "".join(threads.map(item, range(SIZE * times)))
        )
    (folder / "ready").touch()
    return folder


def pairs(folder):
    """Each item's annotation, drawing and reference."""
    for line in (
        (folder / "exam/data/annotations/All_Subjects.jsonl").read_bytes().splitlines()
    ):
        record = json.loads(line)
        yield (
            record,
            folder / f"drawn/{record['id']}.png",
            folder / "exam/data/images" / record["image_path"],
        )


def with_pillow(path):
    """The judge's JPEG, made the plain way."""
    image = Image.open(path).convert("RGB")
    if (longest := max(image.size)) > 768:
        image = image.resize(
            [side * 768 // longest for side in image.size], Image.Resampling.LANCZOS
        )
    out = io.BytesIO()
    image.save(out, "JPEG")
    return out.getvalue()
