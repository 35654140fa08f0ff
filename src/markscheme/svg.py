"""SVG from a model, rendered to PNG with its text, and with no way to reach a file or the network."""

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
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markscheme import limits

SIDE = 1024
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_IN_DEJAVU = re.compile(r"[\s\0-\u04ff\u1d00-\u22ff]")
"""Latin, Greek, Cyrillic, punctuation, arrows and mathematics."""
_TAG = re.compile(r"<svg\b[^<>]{0,2000}?(/?)>|</svg\s{0,9}>")
# The renderer has a process of its own, since a few lines of SVG can ask for any amount of time and memory.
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
    """The candidate's fault."""


class CannotRender(Exception):
    """This machine's fault."""


def _last_drawing(reply: str) -> str:
    depth, start, found = 0, 0, None
    for tag in _TAG.finditer(reply):
        if tag[0].startswith("</"):
            if depth == 1:
                found = reply[start : tag.end()]
            depth = max(0, depth - 1)
        elif not tag[1]:
            # A mention of the tag in prose opens nothing: a real root starts its line or declares itself.
            if depth == 0 or (
                reply[start:].startswith("<svg>")
                and reply.find("</", start, tag.start()) < 0
            ):
                depth, start = 0, tag.start()
            depth += 1
    if found is None:
        raise BrokenSvg("it holds no whole <svg> element")
    return found


def _tag_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _replace_with_text(box: Element) -> None:
    """The renderer draws no HTML, so the words in a foreignObject become plain text in its middle."""

    def length(name: str) -> float:
        found = re.match(r"-?\d+(\.\d+)?", box.get(name, ""))
        return float(found[0]) if found else 0

    words, transform = (
        " ".join("".join(box.itertext()).split()),
        box.get("transform", ""),
    )
    x, y = length("x") + length("width") / 2, length("y") + length("height") / 2
    box.clear()
    box.tag, box.text = f"{{{_SVG_NAMESPACE}}}text", words
    box.attrib.update(
        {"x": str(x), "y": str(y), "text-anchor": "middle", "transform": transform}
    )


def _cleaned(source: str) -> Element:
    def entity(match: re.Match[str]) -> str:
        return html.escape(html.unescape(match[0]))

    opening = source[: source.index(">")]
    for prefix, space in (
        ("xmlns", _SVG_NAMESPACE),
        ("xmlns:xlink", "http://www.w3.org/1999/xlink"),
    ):
        if not re.search(rf"{prefix}\s*=", opening):
            source = f'<svg {prefix}="{space}"{source[4:]}'
    try:
        # The text starts at its root element, so it can declare no entity of its own.
        root = ElementTree.fromstring(
            re.sub(r"&[A-Za-z][A-Za-z0-9]{1,30};", entity, source)
        )
    except ElementTree.ParseError as error:
        raise BrokenSvg(f"it is not well-formed XML ({error})") from None
    level = [root]
    for _ in range(limits.NESTING):
        for parent in level:
            parent[:] = [
                child
                for child in parent
                if _tag_name(child) not in ("image", "feImage", "script")
            ]
            if _tag_name(parent) == "foreignObject":
                _replace_with_text(parent)
        if not (level := [child for parent in level for child in parent]):
            return root
    raise BrokenSvg(f"it is nested more than {limits.NESTING} deep")


@cache
def _fonts() -> list[Path]:
    """DejaVu, from the system or from matplotlib, so that a drawing looks the same on every machine that has it."""
    spec = importlib.util.find_spec("matplotlib")
    places = [Path(spec.origin).parent / "mpl-data"] if spec and spec.origin else []
    for place in (
        *places,
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        Path.home() / "Library/Fonts",
    ):
        if found := sorted(
            path
            for path in place.rglob("DejaVu*.ttf")
            if not re.search("Display|Math|Condensed|Light", path.name)
        ):
            return found
    return []


def _font_family() -> str:
    if _fonts():
        return "DejaVu Sans"
    if sys.platform != "linux":
        return "Arial"
    matcher = shutil.which("fc-match")
    if matcher and (
        name := subprocess.run(
            [matcher, "-f", "%{family[0]}", "sans"], capture_output=True
        ).stdout.decode()
    ):
        return name
    raise CannotRender(
        "there is no font. Install DejaVu (on Debian: fonts-dejavu-core), or the 'figures' extra"
    )


@cache
def _system_has(char: str) -> bool:
    # Systems without fontconfig, macOS and Windows, come with fonts for the common scripts.
    lister = shutil.which("fc-list")
    if lister is None:
        return sys.platform != "linux"
    return bool(
        subprocess.run(
            [lister, f":charset={ord(char):x}", "family"], capture_output=True
        ).stdout.strip()
    )


def render(reply: str) -> bytes:
    """The last SVG in the reply, as a PNG on white whose longer side is `SIDE`."""
    root = _cleaned(_last_drawing(reply))
    words = "".join(
        text
        for element in root.iter()
        if _tag_name(element) == "text"
        for text in element.itertext()
    )
    others = sorted({char for char in words if not _IN_DEJAVU.match(char)})
    for char in others[:200]:
        if unicodedata.category(char).startswith("L") and not _system_has(char):
            raise CannotRender(
                f"no font here has '{char}'. Install one, such as Noto Sans CJK"
            )
    family = _font_family()
    settings = {
        "svg_string": ElementTree.tostring(root, encoding="unicode"),
        "width": SIDE,
        "height": SIDE,
        "dpi": 96,
        "background": "white",
        "font_files": list(map(str, _fonts())),
        "skip_system_fonts": bool(_fonts()) and not others,
        "monospace_family": "DejaVu Sans Mono" if _fonts() else family,
        **{
            f"{name}_font_family": family
            for name in ("font", "serif", "sans_serif", "cursive", "fantasy")
        },
    }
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
    if done.returncode or not done.stdout:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [
            "no reason given"
        ]
        raise (BrokenSvg if "ready" in lines else CannotRender)(
            f"the renderer stopped ({lines[-1][:200]})"
        )
    return done.stdout
