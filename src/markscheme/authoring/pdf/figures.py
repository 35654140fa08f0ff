"""A page's drawings, sorted into figures, panels of text, and marks within lines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from markscheme.authoring.pdf.shapes import WIDE, Box, Glyph, Page, around
from markscheme.authoring.pdf.text_runs import TextRun
from markscheme.notation.numbering import label_at

DRAWN = "marks that are drawn and not text, such as fraction bars or boxes"


@dataclass(eq=False)
class PageFigure:
    box: Box
    turn: int = 0
    """Degrees clockwise that make it upright."""
    photo: bool = False
    runs: list[TextRun] = field(default_factory=list)


def _clusters(boxes: Sequence[Box], reach: float) -> list[tuple[Box, int]]:
    """Each with the number of boxes in it."""
    found: list[tuple[Box, int]] = []
    for box in sorted(boxes, key=lambda each: -each.width - each.height):
        size = 1
        while near := [(other, n) for other, n in found if other.gap(box) < reach]:
            found = [each for each in found if each not in near]
            box, size = (
                around([box, *(other for other, _ in near)]),
                size + sum(n for _, n in near),
            )
        found.append((box, size))
    return found


def _is_sentence(run: TextRun) -> bool:
    return run.is_prose or sum("ぁ" <= glyph.text <= "ん" for glyph in run.glyphs) >= 3


def _frames(
    page: Page, runs: Sequence[TextRun], em: float
) -> tuple[list[Box], list[Box]]:
    """The outlines round sentences, such as speech balloons, and the drawings that are left."""
    lines = [
        box
        for box in page.drawings
        if min(box.width, box.height) < 0.3 * em and max(box.width, box.height) > 3 * em
    ]
    shapes = [box for box in page.drawings if min(box.width, box.height) > 1.2 * em]
    frames = []
    for box in sorted(
        [*shapes, *(box for box, n in _clusters(lines, 1) if n <= 6)],
        key=lambda each: each.width * each.height,
    ):
        inside = [
            run
            for run in runs
            if box.holds(run.box) and around([box.grown(em), run.box]) == box.grown(em)
        ]
        across = [
            line
            for line in lines
            if box.grown(-em / 2).holds(line)
            and (line.width > 0.9 * box.width or line.height > 0.9 * box.height)
        ]
        words = sum(len(run.glyphs) for run in inside if _is_sentence(run))
        whole_page = box.width * box.height > 0.4 * page.box.width * page.box.height
        if (
            len(across) < 2
            and words
            and (whole_page or words > 0.5 * sum(len(run.glyphs) for run in inside))
        ):
            frames.append(box)

    def on_frame(box: Box) -> bool:
        for frame in frames:
            within, same = (
                around([frame.grown(1.5 * em), box]) == frame.grown(1.5 * em),
                around([box.grown(em), frame]) == box.grown(em),
            )
            if within and (same or box.gap(frame.grown(-0.4 * em)) > 0):
                return True
        return False

    return frames, [box for box in page.drawings if not on_frame(box)]


def _mark_line(box: Box, runs: Sequence[TextRun], em: float) -> None:
    touched = [run for run in runs if run.box.gap(box) < 0.3 * em]
    level = [
        run
        for run in runs
        if run.box.gap(box) < 1.5 * em
        and run.flow.y0 < box.flow(run.vertical).middle[1] < run.flow.y1
    ]
    flat = (
        level
        and box.flow(level[0].vertical).height < 0.2 * em
        and all(run.box.gap(box) > 0 for run in touched)
    )
    if flat and all(run in level for run in touched):
        on_baseline = (
            box.flow(level[0].vertical).middle[1] > level[0].flow.y1 - 0.3 * em
        )
        level[0].take(
            [Glyph("____" if on_baseline else "―", box, level[0].size, spaced=True)]
        )
        return
    for run in (touched or level)[:1]:
        run.box = around([run.box, box])
    for run in touched or level:
        run.doubts.add(DRAWN)


def _numbers(box: Box, run: TextRun) -> bool:
    """Whether the box is round a question's number."""
    inside, label = (
        [glyph for glyph in run.glyphs if box.holds(glyph.box)],
        label_at(run.text),
    )
    return bool(
        label
        and label.style[-1] in "1一"
        and inside
        and inside == run.glyphs[: len(label.sign)]
    )


def _belongs(run: TextRun, figure: Box, runs: Sequence[TextRun], em: float) -> bool:
    label = label_at(run.text)
    if figure.holds(run.box):
        return not (run.is_prose and run.flow.width > figure.flow(run.vertical).width)
    if run.box.gap(figure) > 1.3 * em or (
        label and run.text[label.end :] and label.style != "bare 1"
    ):
        return False
    if _is_sentence(run):
        return (
            not label
            and all(glyph.bold for glyph in run.glyphs)
            and abs(run.box.middle[0] - figure.middle[0]) < 2 * em
        )
    starts_line = (
        other.is_prose
        and other.box.gap(run.box) < 3 * em
        and abs(other.flow.y1 - run.flow.y1) < 0.3 * em
        for other in runs
    )
    ends_sentence = run.text[-1] in ".?。" or (
        WIDE.match(run.text[-1:]) is not None and run.text[-1] in "、，"
    )
    return not ends_sentence and not any(starts_line)


def sort_drawings(
    page: Page, runs: list[TextRun], sideways: Sequence[Glyph], em: float
) -> tuple[list[PageFigure], list[Box]]:
    """The figures and the frames. A figure's own words are taken out of `runs`."""
    frames, drawings = _frames(page, runs, em)
    photos = [
        box
        for box in page.photos
        if box.width * box.height < 0.9 * page.box.width * page.box.height
    ]
    turned = [
        box
        for box, n in _clusters([glyph.box for glyph in sideways], 1.5 * em)
        if n >= 20
    ]
    shapes = []
    for box, n in _clusters([*drawings, *photos], 1):
        if (
            n <= 5
            and box not in photos
            and max(box.width, box.height) < 3 * em
            and any(_numbers(box, run) for run in runs)
        ):
            continue
        in_line = min(box.width, box.height) < 2.2 * em and any(
            run.box.gap(box) < 1.5 * em
            and run.flow.y0 < box.flow(run.vertical).middle[1] < run.flow.y1 + 0.3 * em
            for run in runs
            if _is_sentence(run)
            or (label_at(run.text[:4] + " ") and not run.text.isdecimal())
        )
        if in_line and not (box.width > 8 * em and n > 5):
            _mark_line(box, runs, em)
        else:
            shapes.append(box)
    figures = []
    for box, n in _clusters([*shapes, *turned], 1.2 * em):
        if max(box.width, box.height) < 3 * em or (
            min(box.width, box.height) < 0.4 * em and n < 4
        ):
            for shape in filter(box.holds, shapes):
                _mark_line(shape, runs, em)
            continue
        figure = PageFigure(box, photo=box in photos)
        for _ in range(3):
            figure.runs += (
                own := [run for run in runs if _belongs(run, figure.box, runs, em)]
            )
            runs[:] = [run for run in runs if run not in own]
            laid = [glyph for glyph in sideways if glyph.box.gap(figure.box) < 1.5 * em]
            figure.box = around(
                [
                    figure.box,
                    *(each.box for each in own),
                    *(glyph.box for glyph in laid),
                ]
            )
        if len(laid) >= 10 and len(laid) > 2 * sum(
            len(run.glyphs) for run in figure.runs
        ):
            figure.turn = Counter(glyph.angle for glyph in laid).most_common(1)[0][0]
        figures.append(figure)
    return figures, frames
