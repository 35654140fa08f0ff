"""SVG from a model, rendered to PNG with its text.

The drawing has no way to reach a file or the network.
"""

import html
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markscheme import limits

SIDE = 1024
"""Pixels along the longer side of a rendered drawing."""

_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_NAMESPACES = {"xmlns": _SVG_NAMESPACE, "xmlns:xlink": "http://www.w3.org/1999/xlink"}
_UNSAFE_ELEMENTS = ("image", "feImage", "script")
"""Those that could reach a file or the network."""
_TAG = re.compile(r"<svg\b[^<>]{0,2000}?(/?)>|</svg\s{0,9}>")
"""An opening or a closing tag. The group holds the slash of an empty `<svg/>`."""
_NAMED_ENTITY = re.compile(r"&[A-Za-z][A-Za-z0-9]{1,30};")
_IN_DEJAVU = re.compile(r"[\s\0-\u04ff\u1d00-\u22ff]")
"""Latin, Greek, Cyrillic, punctuation, arrows and mathematics."""
_MOST_CHARS_CHECKED = 200
"""How many other characters are looked up in the system's fonts. Each look is slow."""
_QUOTED_CHARS = 200
"""The most of the renderer's own words that a message quotes."""

# The renderer has a process of its own, since a few lines of SVG can ask for any
# amount of time and memory.
_RENDER = f"""
import json, sys
import resvg_py
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({limits.SVG_MEMORY},) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
settings = json.load(sys.stdin)
print("ready", file=sys.stderr, flush=True)
sys.stdout.buffer.write(resvg_py.svg_to_bytes(**settings))
"""


class BrokenSvg(Exception):
    """The drawing cannot be rendered, by the candidate's fault."""


class CannotRender(Exception):
    """The drawing cannot be rendered, by this machine's fault."""


def _last_drawing(reply: str) -> str:
    """The last whole `<svg>` element in the reply that is not inside another."""
    drawing = None
    start = 0
    depth = 0
    for tag in _TAG.finditer(reply):
        is_closing = tag[0].startswith("</")
        is_empty = bool(tag[1])
        if is_closing:
            if depth == 1:
                drawing = reply[start : tag.end()]
            depth = max(0, depth - 1)
        elif not is_empty:
            if depth == 0 or _was_only_mentioned(reply, start, tag.start()):
                start = tag.start()
                depth = 0
            depth += 1
    if drawing is None:
        raise BrokenSvg("it holds no whole <svg> element")
    return drawing


def _was_only_mentioned(reply: str, start: int, next_start: int) -> bool:
    """Whether the tag at `start` is a mention in prose, which opens nothing.

    It is if it is a bare `<svg>`, and nothing is closed before the next one opens.
    """
    return reply.startswith("<svg>", start) and reply.find("</", start, next_start) < 0


def _tag_name(element: Element) -> str:
    """An element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def _replace_with_text(box: Element) -> None:
    """Turns a foreignObject into plain text at its middle, as HTML is not drawn."""

    def length(name: str) -> float:
        number = re.match(r"-?\d+(\.\d+)?", box.get(name, ""))
        return float(number[0]) if number else 0

    words = "".join(box.itertext()).split()
    attributes = {
        "x": str(length("x") + length("width") / 2),
        "y": str(length("y") + length("height") / 2),
        "text-anchor": "middle",
        "transform": box.get("transform", ""),
    }
    box.clear()
    box.tag = f"{{{_SVG_NAMESPACE}}}text"
    box.text = " ".join(words)
    box.attrib.update(attributes)


def _parsed(source: str) -> Element:
    """The drawing's root, allowing for missing namespaces and for HTML's entities."""

    def as_xml(entity: re.Match[str]) -> str:
        return html.escape(html.unescape(entity[0]))

    opening = source[: source.index(">")]
    for prefix, namespace in _NAMESPACES.items():
        if not re.search(rf"{prefix}\s*=", opening):
            rest = source.removeprefix("<svg")
            source = f'<svg {prefix}="{namespace}"{rest}'
    try:
        # The text starts at its root element, so it can declare no entity of its own.
        return ElementTree.fromstring(_NAMED_ENTITY.sub(as_xml, source))
    except ElementTree.ParseError as error:
        raise BrokenSvg(f"it is not well-formed XML ({error})") from None


def _clean(root: Element) -> None:
    """Removes the unsafe elements, and turns HTML into text, a level at a time."""
    level = [root]
    for _ in range(limits.NESTING):
        next_level: list[Element] = []
        for parent in level:
            parent[:] = [
                child for child in parent if _tag_name(child) not in _UNSAFE_ELEMENTS
            ]
            if _tag_name(parent) == "foreignObject":
                _replace_with_text(parent)
            next_level.extend(parent)
        if not next_level:
            return
        level = next_level
    raise BrokenSvg(f"it is nested more than {limits.NESTING} deep")


@cache
def _fonts() -> list[Path]:
    """DejaVu's files, from matplotlib or else from the system.

    With them, a drawing looks the same on every machine.
    """
    places = [
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        Path.home() / "Library/Fonts",
    ]
    matplotlib = importlib.util.find_spec("matplotlib")
    if matplotlib and matplotlib.origin:
        places.insert(0, Path(matplotlib.origin).parent / "mpl-data")
    for place in places:
        fonts = []
        for path in place.rglob("DejaVu*.ttf"):
            if not re.search("Display|Math|Condensed|Light", path.name):
                fonts.append(path)
        if fonts:
            return sorted(fonts)
    return []


def _font_family() -> str:
    """The font for all text: DejaVu, or failing that the system's sans serif."""
    if _fonts():
        return "DejaVu Sans"
    if sys.platform != "linux":
        return "Arial"
    if matcher := shutil.which("fc-match"):
        command = [matcher, "-f", "%{family[0]}", "sans"]
        name = subprocess.run(command, capture_output=True).stdout.decode()
        if name:
            return name
    raise CannotRender(
        "there is no font. Install DejaVu (on Debian: fonts-dejavu-core), "
        "or the 'figures' extra"
    )


@cache
def _system_has(char: str) -> bool:
    """Whether any font on this machine can draw the character."""
    lister = shutil.which("fc-list")
    if lister is None:
        # macOS and Windows have no fontconfig, but have fonts for the common scripts.
        return sys.platform != "linux"
    command = [lister, f":charset={ord(char):x}", "family"]
    families = subprocess.run(command, capture_output=True).stdout
    return bool(families.strip())


def _chars_beyond_dejavu(root: Element) -> list[str]:
    """The characters in the drawing's text that need another font, in order."""
    chars: set[str] = set()
    for element in root.iter():
        if _tag_name(element) == "text":
            chars.update("".join(element.itertext()))
    return sorted(char for char in chars if not _IN_DEJAVU.match(char))


def _font_settings(root: Element) -> dict[str, Any]:
    """The renderer's settings for fonts. Raises CannotRender if a letter has none."""
    other_chars = _chars_beyond_dejavu(root)
    for char in other_chars[:_MOST_CHARS_CHECKED]:
        is_letter = unicodedata.category(char).startswith("L")
        if is_letter and not _system_has(char):
            raise CannotRender(
                f"no font here has '{char}'. Install one, such as Noto Sans CJK"
            )
    family = _font_family()
    dejavu = _fonts()
    return {
        "font_files": [str(path) for path in dejavu],
        "skip_system_fonts": bool(dejavu) and not other_chars,
        "monospace_family": "DejaVu Sans Mono" if dejavu else family,
        "font_family": family,
        "serif_family": family,
        "sans_serif_family": family,
        "cursive_family": family,
        "fantasy_family": family,
    }


def _run_renderer(settings: dict[str, Any]) -> bytes:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _RENDER],
            input=json.dumps(settings).encode(),
            capture_output=True,
            timeout=limits.SVG_SECONDS,
            start_new_session=True,  # Ctrl-C must not look like a broken drawing
        )
    except subprocess.TimeoutExpired:
        raise BrokenSvg(f"it takes over {limits.SVG_SECONDS} seconds to draw") from None
    if done.returncode == 0 and done.stdout:
        return done.stdout
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    reason = lines[-1] if lines else "no reason given"
    message = f"the renderer stopped ({reason[:_QUOTED_CHARS]})"
    # The renderer says "ready" just before it draws, so a later failure is the SVG's.
    if "ready" in lines:
        raise BrokenSvg(message)
    raise CannotRender(message)


def render(reply: str) -> bytes:
    """The last SVG in the reply, as a PNG on white whose longer side is `SIDE`."""
    root = _parsed(_last_drawing(reply))
    _clean(root)
    fonts = _font_settings(root)
    settings = {
        "svg_string": ElementTree.tostring(root, encoding="unicode"),
        "width": SIDE,
        "height": SIDE,
        "dpi": 96,
        "background": "white",
        **fonts,
    }
    return _run_renderer(settings)
