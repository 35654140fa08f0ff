"""Keys of the kinds that teachers write, which are not all words or plain numbers."""

import pytest
from helpers import item, mark_reply

KEYS = [
    "3:1", "9:3:3:1", "10:30", "3:30 pm", "E. coli", "St. Petersburg", "J. K. Rowling", "x - 2", "y = 2x + 1", "No",
    "14 July 1789", "2 h 30 min", "5 ft 3 in", "x = 2 or x = -2", "3/4/2020", "1,2-dichloroethane", "(x + 1)(x - 2)",
    "[0, 1)", "1/(x+1)", "2x^2", "3 million", "1990s", "$1,200", "0110", "Cl-", "Aa", "100 °C", "30°N", "44 B.C.",
    "1914 - 1918", "2, 3 and 5", "1½", "5 mW", "H2O", "C++", "the Nile", "4 July",
]  # fmt: skip
RIGHT = [
    ("x - 2", "x-2"), ("Cl-", "Cl⁻"), ("(x+1)(x-2)", "(x + 1)(x - 2)"), ("100 °C", "100 degrees Celsius"),
    ("1914-1918", "1914 – 1918"), ("-5", "minus 5"), ("Yes", "Yes, it is."), ("1.5", "1½"), ("3 million", "3,000,000"),
    ("$1,200", "1200 dollars"), ("DNA", "dna"), ("No", "NO"), ("July 14, 1789", "July 14 1789"), ("300", "300 K"),
    ("H2O", "H₂O"), ("H2O", "H2O (water)"), ("44 BC", "44 B.C."), ("£5", "5 pounds"), ("Paris", "Paris - the capital"),
]  # fmt: skip
WRONG = [
    ("2x + 3", "2(x+3)"), ("1/(x+1)", "1/x+1"), ("[0, 1)", "(0,1)"), ("3:1", "31"), ("3:1", "9:3:1"), ("x - 2", "x2"),
    ("Cl-", "Cl"), ("Aa", "AA"), ("CO", "Co"), ("5 mW", "5 MW"), ("2x^2", "2"), ("3 million", "3"), ("4 July 1776", "4"),
    ("3/4/2020", "3/4"), ("1990s", "1990"), ("$1,200", "£1,200"), ("5", "5k"), ("5", "5i"), ("0110", "110"),
    ("5.5", "1½"), ("x", "x - 2"), ("x", "x(x+1)"), ("Yes", "Yes, or maybe no"), ("5", "minus 5"), ("3", "3 million"),
    ("3:1", "3:1?"), ("3:1", "3:1\n\nWait, I was wrong."), ("3:1", "3:1 or 1:1"), ("30°N", "30°S"),
]  # fmt: skip


def correct(key, reply, **fields):
    return mark_reply(item(answer=key, **fields), reply)[1].correct


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize(
    "frame",
    [
        "{}",
        "Let me think.\n\nAnswer: {}",
        "The answer is {}.",
        "**Answer:** {}\n\nIt fits.",
    ],
)
def test_a_key_is_its_own_right_answer(key, frame):
    assert correct(key, frame.format(key))


@pytest.mark.parametrize(("key", "given"), RIGHT)
def test_another_way_to_write_the_key_is_right(key, given):
    assert correct(key, f"Let me think.\n\nAnswer: {given}")


@pytest.mark.parametrize(("key", "given"), WRONG)
def test_a_sign_or_a_scale_that_changes_the_meaning_is_wrong(key, given):
    assert not correct(key, f"Let me think.\n\nAnswer: {given}")


PRICES = {
    "dollar": [
        "$5",
        "\\$5",
        "$\\$5$",
        "5$",
        "US$5",
        "USD 5",
        "5 dollars",
        "＄５",
        "**$5.00**",
        "$2 + $3 = $5",
        "$5 each",
    ],
    "pound": [
        "£5",
        "£ 5",
        "$\\pounds 5$",
        "5 GBP",
        "5 pounds",
        "£2 + £3 = £5",
        "\\boxed{£5}",
    ],
    "euro": ["€5", "5 €", "5€", "EUR 5", "5 euros", "2 € + 3 € = 5 €"],
    "yen": ["¥5", "￥5", "5円"],
    "rupee": ["₹5", "5 rupees"],
    "cent": ["5¢", "5 cents"],
}


@pytest.mark.parametrize(
    ("currency", "key"),
    [
        ("dollar", "$5"),
        ("dollar", "5 USD"),
        ("pound", "£5"),
        ("euro", "5 €"),
        ("yen", "5円"),
        ("rupee", "₹5"),
    ],
)
def test_a_price_is_right_only_in_the_currency_of_the_key(currency, key):
    credited = [
        given
        for forms in PRICES.values()
        for given in forms
        if correct(key, f"Answer: {given}")
    ]
    assert credited == PRICES[currency]


@pytest.mark.parametrize(
    "given", ["5", "$5$", "$$5$$", "$ 5 $", "$x = 5$", "$2 + 3 =$5", "\n$$\n5\n$$"]
)
@pytest.mark.parametrize("key", ["£5", "5 m", "$5$"])
def test_the_dollar_signs_round_latex_are_no_currency(key, given):
    assert correct(key, f"Answer: {given}")


def test_a_price_keeps_its_sign_and_its_scale():
    assert [
        correct("-£5", f"Answer: {given}") for given in ("-£5", "£-5", "£5", "-$5")
    ] == [True, True, False, False]
    assert [
        correct("£3 million", given) for given in ("£3,000,000", "$3 million", "£3")
    ] == [True, False, False]
    assert correct("5", "It costs $5 now and $7 later.\n\nAnswer: $5")
    assert not correct("£5", "Answer: £5 or $5")


@pytest.mark.parametrize(
    "reply",
    [
        "Since $x = 2$, the answer is $5.",
        "Answer: $5, as $x = 2$",
        "$2+$3=$5",
        "$5 total",
    ],
)
def test_a_price_is_told_from_a_formula_on_the_same_line(reply):
    assert (correct("$5", reply), correct("£5", reply)) == (True, False)


def test_a_final_no_overrules_an_earlier_yes():
    assert not correct("Yes", "Yes\nAnswer: No.")


def test_the_item_can_say_whether_case_matters():
    assert not correct("Polish", "polish", match_case=True)
    assert correct("CO", "co", match_case=False)


def test_a_number_can_have_an_accepted_form_in_words():
    assert [
        correct("12", reply, accept=["a dozen"])
        for reply in ("Answer: a dozen", "12", "13")
    ] == [
        True,
        True,
        False,
    ]


def test_a_percent_sign_is_right_where_the_question_asks_for_a_percentage():
    assert correct("5", "5%", question="What percentage is left?")
