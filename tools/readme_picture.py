"""Redraws docs/report.png: the report's first screen on IgakuQA's published replies.

Give it the path of a copy of the release, or it downloads one.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import markscheme

RUNS = ["igakuqa-gpt4", "igakuqa-chatgpt", "igakuqa-gpt3"]

if __name__ == "__main__":
    data = sys.argv[1] if len(sys.argv) > 1 else None
    with tempfile.TemporaryDirectory() as out, sync_playwright() as driver:
        markscheme.import_results("igakuqa", data=data, out=out)
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page(viewport={"width": 1200, "height": 950})
        page.goto(markscheme.write_report(out, run=RUNS).as_uri())
        findings = page.locator(".first").bounding_box()
        bottom = findings["y"] + findings["height"] + 10
        page.screenshot(
            path=Path(__file__).parents[1] / "docs" / "report.png",
            clip={"x": 0, "y": 0, "width": 1200, "height": bottom},
        )
