"""`report --to` overwrites only a report."""

import os

import pytest
from helpers import essays, write

import markscheme


def test_only_a_report_an_empty_file_or_a_device_is_overwritten():
    markscheme.run(essays(1), answers="essays.jsonl")
    for to in (write("page.html", ""), "page.html", os.devnull):
        markscheme.write_report(to=to)
    mine = write("mine.html", "<!doctype html><title>Results: mine</title>")
    for to in (mine, "essays.jsonl"):
        with pytest.raises(markscheme.InputError, match="is not a report"):
            markscheme.write_report(to=to)
    assert mine.read_text().endswith("mine</title>")
