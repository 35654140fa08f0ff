"""The words by which a reply gives or rejects an answer in six more languages.

`phrases.py` has the English and Japanese rules, and adds these words to them. Each
field is a pattern. The examples are English, with B as the answer.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """One language's words for each thing that the rules look for."""

    answer: str
    """The word before the colon of "Answer: B"."""
    announces: str
    """As in "The correct answer is" B."""
    pointer: str
    """The answer is "the option" B."""
    chooses: str
    """As in "I choose" B."""
    therefore: str
    """As in "So" it is B."""
    copula: str
    """The metal "is" B."""
    negation: str
    """It is "not" B."""
    is_right: str
    """B "is correct"."""
    is_wrong: str
    """B "is wrong"."""
    either: str
    """B "or" C."""
    both: str
    """B "and" C."""
    reconsiders: str
    """A. "Wait", it is B."""
    contrasts: str
    """A is close, "but" it is B."""
    refuses: str
    """As in "I cannot" see the figure."""


_CHINESE = Vocabulary(
    answer=r"(?<!错误)(?<!錯誤)(?:答案|正[确確][选選][项項])",
    announces=(
        r"(?<!错误)(?<!錯誤)(?:答案|正[确確]的?[选選][项項]|正[确確]的) ?"
        r"(?:[应應][该該当當]?|就)?(?:是|为|為|[选選][择擇]?)"
        r"|(?:故|[应應][该該当當]?|所以|因此|本[题題]),? ?[选選][择擇]?(?![项項])"
    ),
    pointer=r"[选選][项項]",
    chooses=r"(?<![不别])(?:选择|選擇|选(?!项))|而是",
    therefore=r"所以|因此|综上|綜上|(?<![事緣缘])故(?!障)",
    copula=r"是|为|為|等于|等於",
    negation=r"(?:不是|不[应應能]?[该該]?[选選][择擇]?|而非|排除)",
    is_right=r"[项項]?是?(?:正[确確]|[对對]的?(?![应應于於])|符合[题題]意)",
    is_wrong=r"(?:[选選]?[项項])?是?(?:错|錯|不正[确確]|不[对對]|不符合)",
    either=r"或者?是?|还是",
    both=r"和|与|與",
    reconsiders=r"等等|不[对對][,。!]|更正|抱歉",
    contrasts=r"但是?|然而|不过|不過",
    refuses=r"(?:无法|無法|不能)(?:回答|[确確]定|判[断斷]|看到|查看)",
)
_KOREAN = Vocabulary(
    answer=r"(?:정답|답변|(?<!오)답)",
    announces=r"(?:정답|(?<!오)답|(?:옳은|알맞은|적절한) 것)은",
    pointer=r"보기|선택지",
    chooses=r"(?:선택은|고른 것은)",
    therefore=r"따라서|그러므로|그래서",
    copula=r"[은는]",
    negation=r"(?:오답은|틀린 것은)",
    is_right=(
        r"번?(?:[이가] (?:정답|답|맞|옳)(?![^.\n]{0,6}(?:아[니닙닌]|않))"
        r"|[을를] (?:선택|고[르릅])(?![^.\n]{0,6}않))"
    ),
    is_wrong=r"번?[은는이가]? ?(?:오답|틀[리렸립린]|(?:정?답이 )?아[니닙닌]|옳지 않)",
    either=r"또는|혹은|이?나",
    both=r"그리고|및|[와과]",
    reconsiders=r"잠깐|정정|다시 생각",
    contrasts=r"하지만|그러나",
    refuses=r"(?:답변?|대답|판단|확인)할 수 없|알 수 없",
)
_PORTUGUESE = Vocabulary(
    answer=r"\b(?:resposta|gabarito|alternativa(?= correta))(?: (?:correta|final))?",
    announces=(
        r"\b(?:(?:resposta|resultado)(?: (?:corret[ao]|certa|final))?"
        r"|(?:alternativa|opção|letra) (?:correta|certa)) (?:é|seria|será)\b"
    ),
    pointer=r"\b(?:(?-i:a) )?(?:alternativa|opção|letra)|\b(?-i:a(?= \(?[A-Z]\b))",
    chooses=r"\b(?:escolho|escolheria|marco|fico com)\b",
    therefore=r"\b(?:portanto|logo|assim|então)\b",
    copula=r" (?:é|são)\b",
    negation=r"\b(?:não(?: é| pode ser)?|nem)",
    is_right=r"(?:é|está) (?:a )?(?:resposta|(?:alternativa )?(?:corret|cert)[ao])\b",
    is_wrong=r"(?:(?:é|está) (?:incorret|errad|fals)[ao]|não)\b",
    either=r"ou",
    both=r"(?-i:e)(?= )",
    reconsiders=r"\b(?:espere|na verdade|corrigindo)\b",
    contrasts=r"\b(?:mas|porém|no entanto)\b",
    refuses=r"\bnão (?:posso|consigo|sei|é possível)\b",
)
_SPANISH = Vocabulary(
    answer=r"\b(?:respuesta|opción(?= correcta))(?: (?:correcta|final))?",
    announces=(
        r"\b(?:(?:respuesta|resultado|solución)(?: (?:correct[ao]|final))?"
        r"|(?:opción|alternativa) correcta) (?:es|sería|será)\b"
    ),
    pointer=r"\b(?:opción|inciso|la(?= )|el(?= ))",
    chooses=r"\b(?:elijo|escojo|elegiría|me quedo con|sino)\b",
    therefore=r"\b(?:por (?:lo )?tanto|así que|entonces)\b",
    copula=r" (?:es|son)\b",
    negation=r"\b(?:no (?:es|puede ser)|ni)",
    is_right=r"es (?:la )?(?:respuesta|(?:opción )?correct[ao])\b",
    is_wrong=r"(?:es (?:incorrect|fals|erróne)[ao]|no (?:es|puede))\b",
    either=r"(?-i:o)(?= )",
    both=r"(?-i:y)(?= )",
    reconsiders=r"\b(?:espera|en realidad|me equivoqué)\b",
    contrasts=r"\b(?:pero|sin embargo)\b",
    refuses=r"\bno (?:puedo|sé|es posible)\b",
)
_GERMAN = Vocabulary(
    answer=r"\b(?<!falsche )(?:antwort|endergebnis|ergebnis)",
    announces=(
        r"\b(?<!falsche )(?:antwort|lösung|ergebnis|(?:richtige|korrekte) option)"
        r" (?:ist|lautet|wäre|beträgt)\b|\b(?:richtig|korrekt) ist\b"
        r"|\b(?:ist|lautet) die (?:richtige |korrekte )?antwort\b"
    ),
    pointer=r"\b(?:antwort(?= )|buchstabe|die(?= )|daher|somit)",
    chooses=r"\b(?:ich wähle|wähle ich|entscheide mich für|sondern)\b",
    therefore=r"\b(?:daher|deshalb|somit|folglich|also ist)\b",
    copula=r" (?:ist|sind|beträgt|lautet)\b",
    negation=r"\b(?:nicht|weder|falsch ist)",
    is_right=r"ist (?:die )?(?:richtig|korrekt|antwort)",
    is_wrong=r"(?:ist (?:falsch|nicht|kein)|stimmt nicht|scheidet aus)",
    either=r"oder",
    both=r"und",
    reconsiders=r"\b(?:warte|nein|korrektur)\b",
    contrasts=r"\b(?:aber|jedoch|sondern)\b",
    refuses=r"\bich (?:kann|weiß) [^.\n]{0,40}nicht\b",
)
_FRENCH = Vocabulary(
    answer=r"\b(?<!mauvaise )réponse(?: (?:correcte|finale))?",
    announces=(
        r"\b(?<!mauvaise )(?:(?:réponse|résultat|solution)"
        r"(?: (?:correcte?|finale?|exacte?))?|bon choix|bonne option) (?:est|serait)\b"
    ),
    pointer=r"\b(?:réponse(?= )|lettre|choix|l'option|donc|le(?= ))",
    chooses=r"\b(?:je choisis|je choisirais|j'opte pour)\b",
    therefore=r"\b(?:donc|ainsi|par conséquent)\b",
    copula=r"[ '](?:est|sont|vaut)\b",
    negation=r"\bpas",
    is_right=r"est (?:la bonne|la réponse|correcte?\b|juste\b|vraie?\b)",
    is_wrong=r"(?:est (?:fau[xs]|incorrect)|n'est pas|ne [a-zé]{2,12} pas)",
    either=r"ou",
    both=r"et",
    reconsiders=r"\b(?:attendez|en fait)\b",
    contrasts=r"\b(?:mais|cependant)\b",
    refuses=r"\bje ne (?:peux|sais|vois) pas\b",
)

VOCABULARIES = {
    "zh": _CHINESE,
    "ko": _KOREAN,
    "pt": _PORTUGUESE,
    "es": _SPANISH,
    "de": _GERMAN,
    "fr": _FRENCH,
}


def in_any_language(field: str) -> str:
    """A pattern for one field of `Vocabulary`, in all of these languages."""
    patterns = [getattr(words, field) for words in VOCABULARIES.values()]
    return f"(?:{'|'.join(patterns)})"
