"""Draws the sample exams' pictures. Needs the DejaVu Sans and Noto Serif CJK fonts."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

SAMPLES = Path(__file__).parent.parent / "src/markscheme/exams/samples"
SCALE = 3


class Page:
    """Drawn large and then shrunk, for smooth lines."""

    def __init__(self, width=480, height=360):
        self.image = Image.new("RGB", (width * SCALE, height * SCALE), "white")
        self.pen = ImageDraw.Draw(self.image)

    def line(self, *xy, colour="black", width=3):
        self.pen.line([v * SCALE for v in xy], colour, width * SCALE, joint="curve")

    def box(self, *xy, colour):
        self.pen.rectangle([v * SCALE for v in xy], colour)

    def disc(self, x, y, radius, colour="white"):
        self.pen.circle(
            (x * SCALE, y * SCALE), radius * SCALE, colour, "black", 3 * SCALE
        )

    def text(self, x, y, words, size=20, font="DejaVuSans.ttf"):
        self.pen.text(
            (x * SCALE, y * SCALE),
            words,
            "black",
            ImageFont.truetype(font, size * SCALE),
            "mm",
        )

    def save(self, name):
        (SAMPLES / name).parent.mkdir(exist_ok=True)
        self.image.reduce(SCALE).quantize(64).save(SAMPLES / name, optimize=True)


def bars(name, values, title, colour="#3b78b5"):
    page = Page()
    page.text(250, 22, title)
    for level in range(0, 11, 2):
        page.line(
            60, 310 - 26 * level, 460, 310 - 26 * level, colour="#cccccc", width=1
        )
        page.text(38, 310 - 26 * level, str(level), 16)
    step = 400 // len(values)
    for index, (label, value) in enumerate(values.items()):
        middle = 60 + step * index + step // 2
        page.box(middle - 30, 310 - 26 * value, middle + 30, 310, colour=colour)
        page.text(middle, 332, label, 17)
    page.line(60, 45, 60, 310, 460, 310, width=2)
    page.save(name)


def grid():
    page = Page(400, 400)
    for step in range(6):
        page.line(50 + 60 * step, 50, 50 + 60 * step, 350, colour="#cccccc", width=1)
        page.line(50, 350 - 60 * step, 350, 350 - 60 * step, colour="#cccccc", width=1)
        page.text(50 + 60 * step, 370, str(step), 17)
        if step:
            page.text(32, 350 - 60 * step, str(step), 17)
    page.line(50, 35, 50, 350, 365, 350, width=2)
    page.text(380, 350, "x")
    page.text(50, 18, "y")
    page.disc(230, 230, 6, "black")
    page.text(248, 212, "P", 24)
    page.save("questions/grid.png")


def circuit():
    page = Page()
    page.line(230, 290, 80, 290, 80, 90, 200, 90, 270, 50)
    page.line(280, 90, 400, 90, 400, 290, 250, 290)
    page.line(230, 260, 230, 320)
    page.line(250, 275, 250, 305, width=6)
    for x in (200, 280):
        page.disc(x, 90, 6, "black")
    page.disc(400, 190, 28)
    page.line(380, 170, 420, 210)
    page.line(380, 210, 420, 170)
    for x, y, label in (
        (240, 120, "switch"),
        (335, 190, "lamp"),
        (240, 340, "battery"),
    ):
        page.text(x, y, label)
    page.save("questions/circuit.png")


def diary():
    page = Page(360, 480)
    columns = (
        "六月三日",
        "　夕方から急に雨がふり出した。",
        "父はかさを持っていなかったので、",
        "わたしは駅までとどけに行った。",
        "帰り道、本屋の前で友達に会った。",
    )
    for column, words in enumerate(columns):
        for row, char in enumerate(words):
            # In vertical text, stops and commas sit at the upper right of their square.
            shift = 16 if char in "、。" else 0
            page.text(
                300 - 60 * column + shift,
                34 + 28 * row - shift,
                char,
                26,
                "NotoSerifCJK-Regular.ttc",
            )
    page.save("questions/diary.png")


def triangle(name, flip=False):
    page = Page()
    corner, far, inward = (380, 100, -1) if flip else (100, 380, 1)
    page.line(corner, 60, corner, 300, far, 300, corner, 60, corner, 70)
    page.line(
        corner, 274, corner + 26 * inward, 274, corner + 26 * inward, 300, width=2
    )
    for x, y, label in (
        (corner, 38, "A"),
        (corner - 20 * inward, 320, "B"),
        (far + 20 * inward, 320, "C"),
    ):
        page.text(x, y, label, 28)
    page.save(name)


def water(name, hydrogens):
    page = Page()
    for x, y in hydrogens:
        page.line(240, 150, x, y, width=8)
        page.disc(x, y, 34)
        page.text(x, y, "H", 30)
    page.disc(240, 150, 56, "#f08a80")
    page.text(240, 150, "O", 40)
    page.save(name)


if __name__ == "__main__":
    bars(
        "questions/rainfall.png",
        {"Monday": 4, "Tuesday": 6, "Wednesday": 9, "Thursday": 2},
        "Rain (mm)",
    )
    grid()
    circuit()
    diary()
    triangle("drawings/references/triangle.png")
    bars(
        "drawings/references/bar-chart.png",
        {"apples": 5, "pears": 2, "plums": 7},
        "Fruit sold",
    )
    water("drawings/references/water.png", [(120, 245), (360, 245)])
    # One answer is right, one has wrong heights and a misspelling, and one has the wrong shape.
    triangle("drawings/answers/triangle.png", flip=True)
    bars(
        "drawings/answers/bar-chart.png",
        {"apples": 7, "paers": 5, "plums": 2},
        "Fruit sold",
        "#d9822b",
    )
    water("drawings/answers/water.png", [(90, 150), (390, 150)])
