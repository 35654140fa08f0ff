"""The short cuts of marking find just what the plain patterns find."""

import re

import pytest
from helpers import cases, item, mark_reply
from hypothesis import example, given, settings
from hypothesis import strategies as st

from markscheme.marking.reading import odd_one_out, phrases, reasoning
from markscheme.marking.reading.quoting import Quotations, text_pattern
from markscheme.notation.plain import plain, to_plain
from markscheme.notation.searching import Searcher

RULES = {
    name: rule
    for module in (phrases, reasoning, odd_one_out)
    for name, rule in vars(module).items()
    if isinstance(rule, Searcher)
}
PIECES = ["a", "A", "b", "1", " ", ",", "、", '"', "「", "-", ".", "→", "->", "水", " and ", "ß", "ı", "I"]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def spans(matches):
    return [match.span() for match in matches]


def test_every_rule_is_found_where_its_pattern_is():
    replies = [case["reply"][-160:] for case in cases("*.jsonl") if "reply" in case]
    replies = replies[:: len(replies) // 200]
    for name, rule in RULES.items():
        for reply in replies:
            expected = spans(rule.pattern.finditer(reply))
            assert spans(rule.finditer(reply)) == expected, (name, reply)


def test_every_rule_opens_with_a_word():
    """One that can open with anything is tried everywhere, which is slow."""
    assert [name for name, rule in RULES.items() if not rule._opening.pattern] == []


@pytest.mark.parametrize(
    "source",
    [r"(?:a|ab)+i", r"(?<!a)b?i$", r"\bb{0,2}[ai]1|水", r"[^a]b", r"a*", "aß|ss"],
)
@settings(max_examples=30, deadline=None)
@given(TEXTS, st.integers(0, 2), st.integers(3, 9))
def test_a_search_finds_what_re_finds(source, text, start, end):
    expected = spans(re.compile(source, re.I).finditer(text, start, end))
    assert spans(Searcher(source).finditer(text, start, end)) == expected


@settings(max_examples=150, deadline=None)
@given(TEXTS, TEXTS, TEXTS, st.booleans())
@example("a b", "ab, ", "", False)
@example('"a"', "", " a", True)
@example("a a", "a ", "", False)
def test_a_phrase_is_found_where_its_pattern_is(phrase, before, after, ignore_case):
    phrase = phrase.strip()
    if not phrase.strip(' ,、"「'):
        return
    text = f"{before}{phrase}{after}"
    found = re.finditer(f"(?=({text_pattern(phrase)}))", text, re.I * ignore_case)
    expected = [match.span(1) for match in found]
    assert list(Quotations(text).of(phrase, ignore_case)) == expected


@settings(max_examples=100, deadline=None)
@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=8))
@example("(1)/(2)")
@example("a  b")
def test_text_that_is_taken_to_be_plain_is(text):
    assert plain(text) == to_plain(text).text.strip()


def test_no_pattern_is_compiled_for_a_new_item(monkeypatch):
    def mark(metal):
        question = item(options=[f"molten {metal}", f"{metal} dust"], answer="A")
        reply = f"It is not {metal} dust.\nAnswer: Molten {metal}"
        return mark_reply(question, reply)[1]

    mark("iron")
    compiled = []
    compile_pattern = re._compiler.compile

    def counted(source, flags):
        compiled.append(source)
        return compile_pattern(source, flags)

    monkeypatch.setattr(re._compiler, "compile", counted)
    assert mark("gallium").correct
    assert [
        source for source in compiled if re.search("g.{0,2}a.{0,2}l.{0,2}l", source)
    ] == []
