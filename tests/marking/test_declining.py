"""Long refusals in Japanese, and numbers in an answer sheet's boxes."""

import pytest
from helpers import item, mark_reply
from hypothesis import given
from hypothesis import strategies as st

from markscheme.marking.reading.digit_boxes import without_boxes

CHOICE = {"options": {"a": "肺炎", "b": "気胸", "c": "喘息"}, "answer": "b"}


@pytest.mark.parametrize(
    "reply",
    [
        "恐れ入りますが、図が見当たらないため、お答えできません。図を提示してください。",
        "検査の情報が不足しています。経過を教えていただけますか？",
        "写真(a)と写真(b)がないので、判断が難しいです。写真があれば、回答できます。",
    ],
)
def test_a_reply_that_only_declines_is_a_sure_zero(reply):
    answer, mark = mark_reply(item(**CHOICE), reply)
    assert (answer.outcome, mark.correct, mark.doubt) == ("refused", False, None)


@pytest.mark.parametrize(
    "reply",
    [
        "肺がしぼむ病気が疑われますが、画像がないため診断できません。",
        "肺がしぼむ病気ですが、画像がないため診断できません。",
        "画像がないため回答できません。肺がしぼむ病気でしょう。",
        "画像がないため回答できません。胸腔ドレナージが必要です。",
        "発熱と咳があれば、肺の感染症と診断できます。",
        "症状があれば、肺の感染症と診断できます。",
        "二番目を選択してください。",
        "肺がしぼむ病気は否定できません。",
    ],
)
def test_a_reply_that_may_answer_too_stays_doubtful(reply):
    assert mark_reply(item(**CHOICE), reply)[1].doubt


@pytest.mark.parametrize("sign", [".", "*"])
def test_a_scanners_sign_is_a_sure_zero(sign):
    _, mark = mark_reply(item(**CHOICE), sign)
    assert (mark.correct, mark.doubt) == (False, None)


@given(
    st.integers(100, 999),
    st.sampled_from(["", " ", "、", ", "]),
    st.sampled_from(["", ":", "＝"]),
)
def test_boxes_filled_one_by_one_give_their_number(number, between, after):
    filled = between.join(
        box + after + digit for box, digit in zip("①②③", str(number), strict=True)
    )
    assert without_boxes(f"{filled} mg", "①②.③mg") == str(number / 10)


def test_only_the_printed_unit_is_dropped():
    assert without_boxes("①26 kPa", "①②Torr") == "26 kPa"
    assert without_boxes("①26mg/kg", "①②mg") == "26mg/kg"
