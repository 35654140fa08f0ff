"""Redraws docs/report.png: the report's first screen for two made-up candidates on the sample questions."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.exams.check import key_of

ITEMS = {item.id: item for item in load_exam("sample-questions").items}


def answer(prompt, skill):
    """Right with a chance that follows the students', and otherwise their commonest wrong answer."""
    item = ITEMS[prompt.id]
    wrong = [
        kind
        for kind in item.types
        if kind.answers and not kind.correct and "?" not in kind.answers[0]
    ]
    if prompt.seed % 100 / 100 > item.student_correct_rate + skill and wrong:
        return f"Answer: {max(wrong, key=lambda kind: kind.share or 0).answers[0]}"
    key = key_of(item)
    return f"Answer: {', '.join(key.values()) if isinstance(key, dict) else key}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as out, sync_playwright() as driver:
        for name, skill in (("made-up-strong", 0.2), ("made-up-weak", -0.3)):
            sitter = {
                "model": "python/__main__:answer",
                "model_options": {"skill": skill},
                "name": name,
            }
            markscheme.run(
                "sample-questions",
                only={"format": ["choice", "slots", "short"]},
                repeats=10,
                out=out,
                **sitter,
            )
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page(viewport={"width": 1200, "height": 950})
        page.goto(markscheme.write_report(out).as_uri())
        page.screenshot(path=Path(__file__).parents[1] / "docs" / "report.png")
