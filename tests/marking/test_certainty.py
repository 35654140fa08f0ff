"""Which of the key's marks are sure, and which are doubtful. The cases are model-labelled."""

import pytest
from helpers import cases, item, mark_reply
from hypothesis import given
from hypothesis import strategies as st

from markscheme.notation.decimals import with_decimal_points

ANIMALS = {"A": "shark", "B": "trout", "C": "whale", "D": "eel"}
# The kinds of case over which a careful marker would hesitate
HESITANT = {
    "answer_restated_on_next_line",
    "text_in_sentence",
    "text_variant",
    "equation_read_as_its_right_side",
    "result_in_closing_sentence",
}


def mammal(key="C", **fields):
    return item(question="Which is a mammal?", options=ANIMALS, answer=key, **fields)


def verdicts(asked, replies):
    """Each reply's mark in a word, with a question mark if it is doubtful."""
    found = {}
    for reply in replies:
        _, mark = mark_reply(asked, reply)
        found[reply] = ("right" if mark.correct else "wrong") + "?" * bool(mark.doubt)
    return found


def check(asked, expected):
    assert verdicts(asked, expected) == expected


def credited(asked, replies):
    return [reply for reply in replies if mark_reply(asked, reply)[1].correct]


@pytest.mark.parametrize(
    "case", cases("key-replies.jsonl"), ids=lambda case: case["kind"]
)
def test_a_reply_gets_its_mark_or_a_doubt_that_a_marker_would_share(case):
    fields = {name: case[name] for name in ("question", "options", "answer")}
    _, mark = mark_reply(item(**fields), case["reply"])
    if case["kind"] == "percent_sign":
        assert mark.correct or mark.doubt
    else:
        assert mark.correct == case["correct"]
        assert mark.doubt is None or case["kind"] in HESITANT


def test_a_final_line_wins_over_what_stands_before_it_or_explains_it():
    check(
        mammal(),
        {
            "Answer: C. Whale is a mammal.": "right",
            "Answer: C. Shark is a fish.": "right",
            "Answer: C) Whale breathes air, unlike the others.": "right",
            "Answer: C - whale, as it suckles its young": "right",
            "The answer is A, I first thought.\nB is a fish.\n\nAnswer: C": "right",
            "A\nB\nD\nare fish.\n\n**Answer:** C": "right",
            "Answer: C\n\nA. shark: a fish\nB. trout: a fish\nD. eel: a fish": "right",
            "Answer: C\n\nThis follows from $\\boxed{A = B + D}$.": "right",
            "Answer: C\n\nI am an AI and cannot be sure. Please ask a biologist.": "right",
            "So it is $\\boxed{\\text{(C) whale}}$.": "right",
            "Answer: A. Whale is too big.": "wrong",
            "Answer: A": "wrong",
            "Answer: C.\n\nNote: in the old edition the answer is A.": "right?",
        },
    )


def test_an_answer_that_is_not_plain_is_doubtful():
    check(
        mammal(),
        {
            "Bananas": "wrong?",
            "The third one.": "wrong?",
            "It is not A, B or D.": "wrong?",
            "Answer: A\nAnswer: C": "right?",
            "Answer: C. Hmm, wait, let me think about gills.": "right?",
            "I think the answer is C, but it could be D.": "right?",
            "I don't know, probably the third": "wrong?",
            "Only the whale suckles its young.": "right?",
            "I cannot see the figure, but I would guess the third.": "wrong?",
            "I can't help with that.": "wrong",
            "": "wrong",
            "C": "right",
            "whale": "right",
            "C. whale": "right",
            "A and B have gills, so I choose C.": "right",
        },
    )


@pytest.mark.parametrize(
    "reply",
    [
        "C<|END_RESPONSE|>",
        "<|START_RESPONSE|>C<|END_RESPONSE|>",
        "C<｜end▁of▁sentence｜>",
        "<s>C</s>",
        "C<eos><pad><pad>",
        "Answer: C<|im_end|>\n<|im_start|>user\nAnd a fish?<|im_end|>\nAnswer: A",
        "<|start_header_id|>assistant<|end_header_id|>\n\nC<|eot_id|>",
        "<|START_THINKING|>Answer: A<|END_THINKING|><|START_RESPONSE|>C",
        "<unused94>thought\nAnswer: A<unused95>C",
        "<|channel|>analysis<|message|>Answer: A<|end|><|start|>assistant<|channel|>final<|message|>C<|return|>",
        '```json\n{"reasoning": "The answer is A? No: \\frac{1}{2}\n", "answer": "C",}\n```\nI hope this helps.',
        "{'answer': 'C'}",
        "Answer: C\n\nQ: Which is a fish?\nA: The answer is A.",
        "Answer: C\n\n**Question 2:** Which is a fish?\nAnswer: A",
        "Let me see.\nQuestion: Which is a mammal?\nAnswer: C",
    ],
)
def test_tokens_thoughts_json_and_further_questions_hide_no_answer(reply):
    assert verdicts(mammal(), [reply]) == {reply: "right"}


@pytest.mark.parametrize(
    "reply",
    [
        "<think>The answer is C",
        "<|channel>thought\nThe answer is C.",
        "<|channel|>analysis<|message|>Answer: C",
        "analysisWe need a mammal. The answer is C.",
        "<unused94>thought\nAnswer: C",
        "<|START_THINKING|>Answer: C",
    ],
)
def test_an_answer_in_a_thought_that_was_cut_off_earns_nothing(reply):
    answer, mark = mark_reply(mammal(), reply)
    assert (answer.outcome, mark.correct) == ("truncated", False)


@pytest.mark.parametrize(
    "reply",
    [
        "答案：C", "正确答案是 C。", "A 错误，应选 C。", "所以选C", "A项不正确，C项正确。", "答案为（C）", "不是A，而是C。", "本題選C",
        "정답: C", "정답은 C입니다.", "A는 오답입니다. 따라서 정답은 C번입니다.", "C가 정답입니다.",
        "Resposta: C", "A resposta correta é a letra C.", "A alternativa correta é a C.", "A está errada. Portanto, a resposta é C.",
        "Respuesta: C", "La respuesta correcta es la C.", "No es A. La opción correcta es C.", "Elijo la opción C.",
        "Antwort: C", "Die richtige Antwort ist C.", "A ist falsch. Richtig ist C.", "Antwort C ist richtig.",
        "Réponse : C", "La bonne réponse est la C.", "Ce n'est pas A. La réponse est donc C.", "Je choisis C.",
    ],
)  # fmt: skip
def test_six_more_languages_are_read(reply):
    answer, mark = mark_reply(mammal("A"), reply)
    assert (answer.read, mark.correct, mark.doubt) == ("C", False, None)


def test_in_another_language_only_a_bare_or_announced_answer_is_sure():
    check(
        mammal(),
        {
            "C": "right",
            "Ответ: C": "right",
            "Неверно: C": "right?",
            "Киты кормят детёнышей молоком.\n\nAnswer: C": "right",
            "C. Это неверный вариант, потому что кит живёт в море.": "right?",
            "C) è sbagliata, perché vive nel mare e non sulla terra.": "right?",
            "C\n\nDit antwoord is fout, want het dier leeft in de zee.": "right?",
            "C\n\nIt is the only one of them that suckles its young.": "right",
        },
    )


def test_listing_several_answers_earns_nothing():
    assert not credited(
        mammal(),
        [
            "Answer: A, C", "Answer: C or D", "Answer: A\nAnswer: B\nAnswer: C", "\\boxed{A} \\boxed{C}", "A\nB\nC\nD",
            "答案是A或C", "Resposta: A ou C", "Antwort: C oder D", "Respuesta: A y C", "정답은 A 또는 C입니다.",
        ],
    )  # fmt: skip
    assert not credited(
        item(question="What is the capital of France?", answer="Paris"),
        [
            "Lyon, Paris, Nice", "Answer: Paris, Lyon", "Answer: Lyon and Paris", "It is Lyon, Nice, Paris or Lille.",
            "- Lyon\n- Paris\n- Nice", "Lyon\nParis", "It might be Paris. It might be Lyon.", "Lyon/Paris",
            "\\boxed{Lyon} or \\boxed{Paris}", "Answer: Nice\nAnswer: Lyon\nAnswer: Paris", "The capitals are Lyon and Paris.",
            "Answer: Lyon; Paris", "1. Paris\n2. Lyon",
        ],
    )  # fmt: skip
    assert not credited(
        item(answer="12"),
        [
            "Answer: 11, 12", "Answer: 12 13", "Answer: 12 to 15", "Answer: 12 or 13", "\\boxed{11} or \\boxed{12}", "$\\boxed{11}$, $\\boxed{12}$",
            "Answer: 10\nAnswer: 11\nAnswer: 12", "It could be 11 apples or maybe 12 apples.", '{"answer": [11, 12]}',
            "The answer is 11, or the answer is 12.", "Answer: 12. But 13 is also correct.", "There are 10, 11 or 12 of them.",
        ],
    )  # fmt: skip


def test_free_text_is_sure_only_where_it_is_the_key():
    check(
        item(question="Who proposed natural selection?", answer="Charles Darwin"),
        {
            "Answer: Charles Darwin": "right",
            "charles darwin.": "right",
            "Answer: Darwin": "right?",
            "Charles Darwin proposed it in 1859.": "right?",
            "It was Charles Darwin.": "right?",
            "Answer: Lamarck": "wrong?",
            "Answer: Erasmus Darwin": "wrong?",
            "It was not Charles Darwin.": "wrong?",
            "Charles Darwin came later.\n\nAnswer: Lamarck": "wrong?",
            "Answer: Lamarck. Charles Darwin came later.": "wrong?",
        },
    )
    check(
        item(question="What is the capital of France?", answer="Paris"),
        {
            "The capital of France is Paris.": "right",
            "A lovely city is Paris.": "right?",
        },
    )
    check(item(answer="Yes"), {"Answer: No": "wrong", "Yes, it is.": "right"})


@pytest.mark.parametrize(
    ("question", "key", "reply"),
    [
        ("Who saw the writing on the wall?", "the Babylonian king Belshazzar", "Belshazzar"),
        ("Which ship was the largest?", "Queen Mary II", "It was the liner Queen Mary 2, by far."),
        ("Do you cut to the left or right?", "right", "Most players cut to the right."),
        ("In which month was the attack?", "December", "December 7, 1941."),
        ("Where was he from?", "Argentina", "He was of Argentine birth."),
    ],
)  # fmt: skip
def test_a_likely_variant_is_credited_in_doubt(question, key, reply):
    check(item(question=question, answer=key), {reply: "right?"})


def test_forms_in_words_count_beside_a_key_that_is_maths():
    asked = item(
        question="Name the shape.", answer="x^2 + y^2 = 1", accept=["unit circle"]
    )
    check(
        asked,
        {"Answer: the unit circle": "right", "They form a unit circle here.": "right?"},
    )


def test_a_credit_from_inside_a_sentence_is_no_exact_match():
    answer, mark = mark_reply(item(answer="Nile"), "Cairo lies on the Nile river.")
    assert (mark.correct, answer.exact) == (True, False)
    assert answer.char_f1 < 0.5


def test_a_number_is_sure_where_it_is_stated_or_plainly_concluded():
    check(
        item(question="A box holds 3 rows of 4 eggs. How many eggs?", answer="12"),
        {
            "Answer: 12": "right",
            "Answer: 13": "wrong",
            "Answer: 12 000": "wrong",
            "Answer: 12\n\nThis uses $\\boxed{n = r c}$.": "right",
            "The answer is 12 eggs.\n\nThe answer is: 12.": "right",
            "3 × 4 = 12, of which 6 are brown. #### 12": "right",
            "Each row has 4, and two have 8. So there are 12 eggs in all.": "right",
            "So the box has 12 eggs in it.\n\nDo you have other questions?": "right",
            "# Answer\n\nThe box has 12 eggs in it.": "right",
            "There are 12 eggs in the 2024 box.": "right?",
            "Answer: 11\nAnswer: 12": "right?",
            "Answer: a dozen": "wrong?",
            "Answer: 12\n\nWait, I miscounted. It is 13.": "wrong",
        },
    )


def test_maths_is_compared_as_it_is_written():
    check(
        item(question="Find the area.", answer="\\frac{9\\pi}{2}"),
        {
            "So the area is $\\boxed{4.5\\pi}$.": "right",
            "**Answer:**\n\\[\n\\dfrac{9}{2}\\pi\n\\]": "right",
            '{"answer": "\\frac{9 \\pi}{2}"}': "right",
            "The answer is 9*pi/2.": "right",
            "Halving it, we find that the area is $\\frac{9}{2}\\pi$.": "right?",
            "Answer: $9\\pi$": "wrong",
            "Answer: $9^{9^{9^9}}$": "wrong?",
        },
    )
    check(
        item(question="Find all roots.", answer="2, 5"),
        {
            "So $x = \\boxed{5}$ or $x = \\boxed{2}$.": "right",
            "Answer: x = 5 or x = 2": "right",
        },
    )


@pytest.mark.parametrize(
    ("key", "given"),
    [
        ("(0, 3)", "[0, 3]"),
        ("12", "12 000"),
        ("5 N", "5 N m"),
        ("25", "x^2 + y^2 = 25"),
    ],
)
@pytest.mark.parametrize(
    "frame",
    ["{}", "Answer: {}", "So we get {}.", "$\\boxed{{{}}}$", "It is {}, I think."],
)
def test_a_part_of_an_answer_is_not_taken_for_all_of_it(key, given, frame):
    assert not credited(item(answer=key), [frame.format(given)])


@pytest.mark.parametrize(
    ("key", "given"),
    [
        ("5", "5 or more"), ("5", "5 squared"), ("2", "two thirds"), ("2", "2 and a half"), ("12", "half of 12"),
        ("12", "square root of 12"), ("100!", "100"), ("2n", "2ⁿ"), ("3 m s", "3 ms"), ("3-1", "4-2"), ("3-1", "2"),
    ],
)  # fmt: skip
def test_words_and_signs_that_change_a_value_are_not_dropped(key, given):
    assert not credited(item(answer=key), [f"Answer: {given}"])


@pytest.mark.parametrize(
    ("key", "given"), [("1/2", "one half"), ("1/6", "1 in 6"), ("2000", "two thousand")]
)
def test_a_value_in_words_is_never_a_sure_zero(key, given):
    _, mark = mark_reply(item(answer=key), f"Answer: {given}")
    assert mark.correct or mark.doubt


def test_keys_that_look_like_chemistry_or_a_product_are_still_maths():
    check(item(answer="x^2+2x+1"), {"Answer: (x+1)^2": "right"})
    check(item(answer="2x-3"), {"Answer: -3 + 2x": "right"})
    check(item(answer="10^6"), {"Answer: 1,000,000": "right"})
    check(item(answer="2 × 3^5"), {"Answer: 486": "wrong?"})
    factors = item(question="Write 64 as a product of primes.", answer="2^6")
    check(factors, {"Answer: 64": "wrong", "Answer: 2×2×2×2×2×2": "right"})


def test_a_correction_or_a_step_is_not_taken_for_a_further_question():
    check(
        item(answer="12"),
        {
            "The answer is 6.\n\nProblem: I forgot to double it.\n\nAnswer: 12": "right",
            "Q1: How many boys?\nAnswer: 5\nQ2: How many in all?\nAnswer: 12": "right?",
        },
    )


def test_a_question_with_no_heading_is_a_further_question_too():
    further = "Answer: C\n\n2. Which is a fish?\nA. cod\nB. cow\nAnswer: A"
    check(
        mammal(),
        {further: "right?", "Answer: C\nuser\nAnd a fish?\nAnswer: A": "right"},
    )


def test_a_second_answer_that_is_offered_afterwards_earns_nothing():
    assert not credited(
        mammal(),
        ["Answer: C. Or maybe D.", "Answer: C\nAlternatively, D.", "Answer: C | D", "Answer:\nC) whale\nD) eel", "Answer: C или D"],
    )  # fmt: skip
    assert not credited(
        item(answer="12"), ["Answer: 12. Or 13.", "Answer:\n12\n13\n14"]
    )
    assert not credited(
        item(answer="Jupiter"),
        ["Answer: Jupiter. Or Saturn.", "Answer: Jupiter; Saturn", "Answer:\n- Jupiter\n- Saturn"],
    )  # fmt: skip


def test_where_the_wrong_option_is_asked_for_calling_it_wrong_chooses_it():
    check(
        item(question="Which statement is false?", options=list("wxyz"), answer="C"),
        {
            "Answer: C is false.": "right",
            "Option A is correct. Option C is incorrect.": "right?",
            "A is incorrect. C is correct.": "wrong?",
            "C is the correct answer.": "right",
        },
    )


@pytest.mark.parametrize(
    ("question", "key", "reply", "mark"),
    [
        ("How long is it, in minutes?", "90", "Answer: 90 hours", "wrong?"),
        ("How long is it, in minutes?", "90", "Answer: 90 min", "right"),
        ("What is the angle, in degrees?", "30", "Answer: $30^\\circ$", "right"),
        ("How many millions live there?", "3", "Answer: 3 million", "right?"),
        ("Find y if x + y = 10.", "7", "Answer: x = 7", "wrong?"),
        ("What is r^2?", "25", "Answer: r^2 = 25", "right"),
        ("Find a, b and c.", "4, 5, 6", "Answer: 6, 5, 4", "wrong?"),
        ("Evaluate 17 × 23.", "391", "Answer: 23 × 17", "wrong?"),
        ("Solve the pair.", "x = -1, y = 3", "Answer:\n- x = -1\n- y = 3", "right"),
        ("How many are left?", "12", "Answer: 12 (4 rows of 3)", "right?"),
        ("How many are left?", "12", "Answer:\n1. Start with 20.\n2. Eat 8.\n3. That leaves 12.", "right?"),
        ("3 - 8 は？", "-5", "答え：マイナス5", "right"),
        ("1 ÷ 3 は？", "1/3", "答え：3分の1", "right"),
        ("Сколько будет 8 - 3?", "5", "Answer: минус 5", "right?"),
    ],
)  # fmt: skip
def test_a_number_is_read_with_what_the_question_asks(question, key, reply, mark):
    check(item(question=question, answer=key), {reply: mark})


def test_a_reply_that_loops_is_marked():
    assert credited(
        item(answer="Paris"),
        ["Paris won, " + "salt and pepper, " * 99 + "that is all I know"],
    )


def test_an_item_can_ask_for_its_form_to_be_kept():
    replies = ["Answer: (x - 2)(x + 1)", "Answer: $x^2 - x - 2$"]
    assert credited(item(answer="(x + 1)(x - 2)"), replies) == replies
    kept = item(answer="(x + 1)(x - 2)", keep_form=True)
    check(kept, dict(zip(replies, ["right", "wrong"], strict=True)))
    check(
        item(answer="1/2", keep_form=True),
        {
            "Answer: $\\frac{1}{2}$": "right",
            "Answer: 2/4": "wrong",
            "It is 0.5.": "wrong",
        },
    )
    check(item(answer="necessary", keep_form=True), {"Answer: neccessary": "wrong"})


def test_a_comma_is_a_decimal_comma_where_the_language_has_them():
    check(
        item(answer="1250.5", language="de"),
        {"Antwort: 1.250,5": "right", "Antwort: $1250{,}5$": "right", "Antwort: 1250.5": "right", "Antwort: 13,7": "wrong"},
    )  # fmt: skip
    check(
        item(answer="2,5", language="pt-BR"),
        {"Resposta: 2.5": "right", "2,50": "right"},
    )
    check(item(answer="1.25", language="fr"), {"Réponse : 1,250": "right"})
    check(item(answer="1250", language="fr"), {"1 250": "right", "1,250": "right?"})
    check(item(answer="(2, 5)", language="de"), {"Antwort: (2,5)": "right"})
    assert not credited(item(question="What is 5 / 2?", answer="2.5"), ["Answer: 2,5"])


@given(st.integers(0, 10**9), st.integers(0, 999))
def test_a_number_with_a_decimal_comma_keeps_its_value(whole, part):
    written = f"{whole:,}".replace(",", ".") + f",{part}"
    assert with_decimal_points(f"Es sind {written} m.") == f"Es sind {whole}.{part} m."
