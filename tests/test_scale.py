"""Work and memory that must not grow faster than the input. Nothing here is timed."""

import csv
import hashlib
import tracemalloc
from pathlib import Path

import openpyxl
import pytest
from helpers import drawing_exam, jsonl, picture, quiz, rows, write
from hypothesis import given, settings
from hypothesis import strategies as st

import markscheme
from markscheme import images, limits
from markscheme.errors import InputError
from markscheme.files import csvfile
from markscheme.files.records import read_records
from markscheme.files.table import read_table
from markscheme.report import items, publishing
from markscheme.schema.marks import Answer
from markscheme.stats.differences import HolmFamily, holm
from markscheme.store import pictures
from markscheme.threads import in_threads


def calls_of(monkeypatch, owner, name):
    """A list that gets the arguments of each call of the function."""
    calls = []
    function = getattr(owner, name)

    def counted(*arguments, **named):
        calls.append(arguments)
        return function(*arguments, **named)

    monkeypatch.setattr(owner, name, counted)
    return calls


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def replies_csv(replies):
    with Path("replies.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "reply"), *enumerate(replies)])
    return Path("replies.csv")


def test_a_row_is_checked_against_its_own_lines_only(monkeypatch):
    path = replies_csv([f"Well, {n}.\nAnswer: A" for n in range(200)])
    checks = calls_of(monkeypatch, csvfile, "_has_swallowed_rows")
    assert len(read_table(path, ("id", "reply")).rows) == 200
    assert sum(len(text) for _, text, _ in checks) <= path.stat().st_size


def test_one_emoji_does_not_multiply_the_memory_that_a_file_takes():
    replies = ["✅😀", *["word " * 1000] * 200]
    table = replies_csv(replies)
    assert peak_bytes(lambda: read_table(table, ("id",))) < 3 * table.stat().st_size
    lines = "".join(f'{{"reply": "{reply}"}}\n' for reply in replies)
    records = write("replies.jsonl", lines)
    assert peak_bytes(lambda: list(read_records(records))) < 3 * len(lines)


def workbook(size, merged=None):
    book = openpyxl.Workbook()
    for row in [["id"], *([number] for number in range(size))]:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save("book.xlsx")
    return Path("book.xlsx")


@pytest.mark.parametrize(("size", "merged"), [(20, None), (1, "B1:F5")])
def test_an_oversized_workbook_is_refused_unloaded(monkeypatch, size, merged):
    monkeypatch.setattr(limits, "TABLE_CELLS", 20)
    loads = calls_of(monkeypatch, openpyxl, "load_workbook")
    with pytest.raises(InputError, match="more than 20 cells"):
        read_table(workbook(size, merged), ("id",))
    assert loads == []


def test_a_workbook_with_every_value_is_loaded_once(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 20)
    loads = calls_of(monkeypatch, openpyxl, "load_workbook")
    assert len(read_table(workbook(19), ("id",)).rows) == 19
    assert len(loads) == 1


def test_threads_keep_the_order_of_many_things():
    assert in_threads(str, range(2503)) == [str(number) for number in range(2503)]
    assert in_threads(str, []) == []


def test_the_report_does_not_hold_its_replies(monkeypatch):
    monkeypatch.setattr(items, "_MOST_HELD", 1000)
    # A reply that is cut off inside its reasoning is quick to mark.
    reply = "<think>" + "word " * 3800
    answers = [{"id": f"q{n}", "reply": reply} for n in range(1, 61)]
    markscheme.run(quiz(60), answers=jsonl("answers.jsonl", answers))
    page = markscheme.write_report()
    assert page.read_text("utf-8").count(reply.removeprefix("<think>")) == 60
    page.unlink()

    def write_items(store, leaderboards, *_):
        for _ in items.ItemData(store, leaderboards).pieces():
            pass

    # The templates take a few megabytes, however large the run.
    monkeypatch.setattr(publishing, "write_page", write_items)
    assert peak_bytes(markscheme.write_report) < 60 * len(reply) / 2


P_VALUES = st.sampled_from([0, 0.001, 0.01, 0.011, 0.02, 0.2, 1])


@settings(max_examples=50, deadline=None)
@given(st.lists(P_VALUES, min_size=1, max_size=6), P_VALUES)
def test_one_changed_test_is_adjusted_as_the_whole_family_would_be(family, changed):
    adjusted = HolmFamily(family).adjusted(changed, in_place_of=family[0])
    assert adjusted == holm([changed, *family[1:]])[0]


def test_a_supplied_drawing_is_hashed_once(monkeypatch):
    exam = drawing_exam(3)
    hashed = calls_of(monkeypatch, images, "content_name")
    markscheme.run(exam, answers="drawn")
    for path in Path("drawn").iterdir():
        assert hashed.count((path.read_bytes(),)) == 1
    for (name,) in rows("image"):
        stored = Path("results", name)
        assert hashlib.sha256(stored.read_bytes()).hexdigest() == stored.stem


def test_a_file_that_changes_before_a_late_copy_is_not_stored(monkeypatch):
    monkeypatch.setattr(pictures, "_COPIED_AT_ONCE", 0)
    folder = pictures.Pictures(Path("results"))
    name = images.content_name(picture("red"))
    folder.add_file(picture("red"), name, write("a.png", picture("blue")))
    with pytest.raises(images.BadImage, match="changed"):
        folder.read(name)
    assert not folder.has(name)


def test_a_copy_leaves_alone_the_field_set_that_its_original_shares():
    one, other = Answer(reply="a"), Answer(reply="b")
    assert one.model_fields_set is other.model_fields_set
    copy = one.model_copy(update={"read": "A"})
    assert copy.model_fields_set == {"reply", "read"}
    assert other.model_fields_set == {"reply"}
