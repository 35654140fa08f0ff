"""Files of JSON objects: one on each line, or one array of them."""

import pytest
from helpers import write

from markscheme import InputError
from markscheme.files.records import read_records


def records(text, **options):
    return list(read_records(write("a.jsonl", text), **options))


def test_each_line_is_one_object_and_blank_lines_are_counted():
    assert records('{"id": 1}\r\n\r\n  {"id": 2}\n') == [
        ("a.jsonl, line 1", {"id": 1}),
        ("a.jsonl, line 3", {"id": 2}),
    ]


def test_only_a_line_feed_ends_a_line():
    assert records('{"reply": "a\u2028b"}') == [
        ("a.jsonl, line 1", {"reply": "a\u2028b"})
    ]


def test_one_array_is_taken_too():
    assert records('\n[\n {"id": 1},\n {"id":\n  2}\n]\n') == [
        ("a.jsonl, entry 1", {"id": 1}),
        ("a.jsonl, entry 2", {"id": 2}),
    ]


def test_numbers_can_stay_as_they_were_typed():
    assert records('{"id": 1.10, "reply": 7}', numbers_as_text=True) == [
        ("a.jsonl, line 1", {"id": "1.10", "reply": "7"})
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": 2', "not valid JSON"),
        ('{"id": 2} {"id": 3}', "Each line must hold one whole object"),
        ('{"id":\n2}', "Each line must hold one whole object"),
        ('{"id": 2, "id": 3}', "a field is given twice"),
        ('"text"', "expected a JSON object"),
    ],
)
def test_a_bad_line_is_named_by_its_number(line, cause):
    with pytest.raises(InputError, match=rf"^a\.jsonl, line 3: .*{cause}"):
        records(f'{{"id": 1}}\n\n{line}\n')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"id": 1}\n{"id": 2}\n]', "not valid JSON .*line 3"),
        ('[{"id": 1}, 2]', "entry 2: expected a JSON object"),
    ],
)
def test_a_fault_in_an_array_is_named_by_its_place(text, message):
    with pytest.raises(InputError, match=message):
        records(text)
