"""Finds page numbers, and whatever recurs in the top or bottom margin of pages."""

import re
from collections import Counter
from collections.abc import Sequence

from markscheme.authoring.options import ASKS
from markscheme.authoring.pdf.shapes import Page
from markscheme.authoring.pdf.text_runs import TextRun
from markscheme.notation.numbering import label_at

# "- 12 -", "[3]", "Page 2 of 8"
_PAGE_NUMBER = re.compile(
    r"[\W一ー]*(?:(?i:page|p\.) ?)?[0-9０-９]{1,3}(?: ?(?:/|of) ?\d+)?[\W一ー]*"
)

_HEAD_MARGIN = 0.14
"""The share of a page's height, at its top and its foot, that running heads are in."""
_NUMBER_MARGIN = 0.06
"""The same for a page number."""
_MISREAD_MARGIN = 0.07
"""The same for a scrap of text that OCR has made of a page number."""
_FOOT = 0.88
"""The share of a page's height below which its last line may be a page number."""
_LAST_LINE_SLACK = 3
"""In ems, how far below a page's last line other text may start."""
_NUMBER_REACH = 2.5
"""In ems, the gap under which a run goes with a page number, as its dashes do."""
_LONGEST_ORNAMENT = 2
"""The most glyphs in a run that goes with a page number."""
_SCANNED_NUMBER_CHARS = 14
"""The length under which scanned text with a digit may be a page number."""
_MISREAD_CHARS = 8
"""The length under which any scanned text in the margin is a page number."""
_DISTINCTIVE_CHARS = 12
"""The length from which a running head is dropped even outside the margins."""
_FEWEST_REPEATS = 3
"""On how many pages a running head must stand."""
_FEWEST_REPEATS_IF_SHORT = 2
"""The same, in a document with fewer pages than that."""
_PAGES_PER_REPEAT = 5
"""In a long document, a running head must stand on one in this many pages."""


def _in_margin(page: Page, run: TextRun, share: float) -> bool:
    """Whether a run is within that share of the page's height from its top or foot."""
    height = page.box.height
    return run.box.y1 < share * height or run.box.y0 > (1 - share) * height


def _wording(run: TextRun) -> str:
    """A run's text without spaces and with every number as 0, to compare pages by."""
    return re.sub(r"\d+", "0", re.sub(r"\s", "", run.text))


def _may_be_head(page: Page, run: TextRun) -> bool:
    """Whether a run is in a margin, and is not a question or an option."""
    if not _in_margin(page, run, _HEAD_MARGIN):
        return False
    label = label_at(run.text)
    # A number in square brackets is often the page's.
    if label and not label.style.startswith("square"):
        return False
    return not ASKS.search(run.text)


def recurring_wordings(pages: Sequence[tuple[Page, Sequence[TextRun]]]) -> set[str]:
    """The wordings that stand in the margins of enough pages to be running heads."""
    pages_with: Counter[str] = Counter()
    for page, runs in pages:
        pages_with.update({_wording(run) for run in runs if _may_be_head(page, run)})
    if len(pages) < _FEWEST_REPEATS:
        enough: float = _FEWEST_REPEATS_IF_SHORT
    else:
        enough = max(_FEWEST_REPEATS, len(pages) / _PAGES_PER_REPEAT)
    return {wording for wording, times in pages_with.items() if times >= enough}


def _beside(run: TextRun, runs: Sequence[TextRun]) -> list[TextRun]:
    """The other runs that would go with this one, if it were a page number."""
    near = []
    for other in runs:
        if other is not run and other.box.gap(run.box) < _NUMBER_REACH * run.size:
            near.append(other)
    return near


def _reads_as_number(page: Page, text: str) -> bool:
    if _PAGE_NUMBER.fullmatch(text):
        return True
    short = len(text) < _SCANNED_NUMBER_CHARS
    return page.scanned and short and bool(re.search(r"\d", text))


def _is_page_number(page: Page, run: TextRun, runs: Sequence[TextRun]) -> bool:
    text = run.text
    scrap = page.scanned and len(text) < _MISREAD_CHARS
    if scrap and _in_margin(page, run, _MISREAD_MARGIN):
        return True
    if not _reads_as_number(page, text):
        return False
    if any(len(other.glyphs) > _LONGEST_ORNAMENT for other in _beside(run, runs)):
        return False
    if _in_margin(page, run, _NUMBER_MARGIN):
        return True
    lowest_top = max(other.box.y0 for other in runs)
    is_last_line = lowest_top <= run.box.y1 + _LAST_LINE_SLACK * run.size
    return is_last_line and run.box.y0 > _FOOT * page.box.height


def running_heads(
    page: Page, runs: Sequence[TextRun], recurring: set[str]
) -> set[TextRun]:
    """Those of a page's runs that are its number or a running head."""
    heads = set()
    for run in runs:
        wording = _wording(run)
        if _is_page_number(page, run, runs):
            heads.add(run)
            heads.update(_beside(run, runs))
        elif wording in recurring:
            if len(wording) >= _DISTINCTIVE_CHARS or _may_be_head(page, run):
                heads.add(run)
    return heads
