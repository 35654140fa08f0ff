"""The words by which a reply gives, rejects or takes back an answer.

Patterns named `BEFORE_*` end where an answer starts, and `AFTER_*` start where it ends.
Above each rule is a reply that it fits, in English or Japanese, with B or イ as the
answer. `vocabulary.py` has the words of other languages. All repeats are bounded, so
that no reply can make a search slow.
"""

import re

from markscheme.marking.reading.vocabulary import in_any_language as _other
from markscheme.notation.searching import Searcher


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.I)


def _anywhere(*patterns: str) -> Searcher:
    """As `_any`, for a rule that is searched for and not tried at one position."""
    return Searcher("|".join(f"(?:{pattern})" for pattern in patterns))


# Pieces of the rules

_ADVERB = (
    r"(?:therefore|thus|then|clearly|probably|most likely|likely|definitely|certainly"
    r"|actually|indeed|simply|obviously|still|really|in fact|instead|approximately"
    r"|about|roughly|exactly|also)"
)
_POINTER = (
    r"(?:options?|choices?|letter|label|graph|diagram|statement|number|no\.(?= ?\d)"
    r"|選択肢|記号|番号|グラフ|おそらく|やはり|もちろん|およそ|約|ずばり"
    rf"|{_other('pointer')})"
)
# What may stand between a rule's words and the answer: "is clearly option (B)".
_LEAD = (
    r"(?:[\s:,、\"'「『(\[【<>≈]|-(?=\s)"
    rf"|\b{_ADVERB}\b|\b(?:the|an)(?= )|{_POINTER}(?![a-z])){{0,12}}"
)
# What may stand between the answer and a rule's words: "「イ」(水)が正解".
_CLOSE = (
    r"(?:番(?!目)|のグラフ|の図)?"
    r"[ \"'」』)\]】>]{0,4}(?:\([^()\n]{0,80}\))?[ \"'」』)\]】]{0,3}"
)
_BE = (
    r"(?: is| are|'s| would be| must be| should be| will be| has to be| seems to be"
    r"| appears to be| remains)"
)
_JAPANESE_BE = (
    r"(?:です|でした|だ(?![かけとっろ])|である|であると[考思言い]\w{1,6}|でしょう"
    r"|だろう|[とに]な(?:る|ります)|だ?と(?:思|考え|判断|言え|いえ|わか|分か|推測)\w{1,6}"
    r"|と書(?:く|きます)|ではないでしょうか|ではないかと\w{1,6}"
    # The Korean "B입니다" is built in the same way.
    r"|번? ?(?:입니다|이다|이에요|예요)|번)[ねよ]?"
)
_GOOD = (
    r"(?:correct|right|best|true|valid"
    r"|most (?:appropriate|accurate|suitable|likely|plausible))"
)
_JAPANESE_GOOD = (
    r"(?<![不非])(?:正しい|正しく述べた|適切な|適当な|妥当な|[当あ]てはまる|入る"
    r"|ふさわしい|適した|適する|該当する|選ぶべき|求める)"
)
_ANSWER = r"(?:answers?|ans)"
# "Answer" in languages of which the rules know no other word
_ANSWER_ELSEWHERE = (
    r"\b(?:risposta|antwoord|odpowiedź|cevap|jawaban|đáp án|svar|ответ|відповідь"
    r"|الإجابة|उत्तर|คำตอบ)"
)
_JAPANESE_ANSWER = r"(?:答え|解答|回答|(?<!不)正解|正答|答案|(?<![誤応問])答|結論)"
_JAPANESE_NOT = r"(?:ない|なく|なかっ|ません|ず|誤|間違|不適)"
# "A tempting answer is A" announces nothing.
_UNLESS_DISOWNED = (
    r"(?<!wrong )(?<!incorrect )(?<!common )(?<!tempting )(?<!previous )(?<!first )"
    r"(?<!initial )(?<!runner-up )(?<!second-best )"
)

EITHER = (
    r"(?:or|and/or|(?:or|and) (?:maybe|possibly|perhaps|else)|maybe|otherwise|vs\.?"
    r"|\||bzw\.?|oppure|veya|atau|или"
    r"|または|又は|もしくは|あるいは|ないし|それとも|か|/|~|〜|から"
    rf"|{_other('either')})"
)
"""What joins the sides of a hedge: "B or C"."""

BOTH = (
    r"(?:and(?: also)?|as well as|plus|&|\+"
    rf"|と|や|および|及び|そして|も|・|{_other('both')})"
)
"""What joins the parts of one answer: "B and C"."""

# Announcing an answer

_HEADINGS = (
    # Answer: B
    rf"{_UNLESS_DISOWNED}"
    rf"(?:(?<![a-z]){_ANSWER}|{_other('answer')}|{_ANSWER_ELSEWHERE})"
    r"[\"'\]]? ?(?:\([^()\n]{1,20}\) ?)?(?::|=|→|[-—](?=\s))",
    # "#### 12" at the very end, as in GSM8K's solutions
    r"(?<!#)#### (?=[^\n]{1,40}\Z)(?![a-z]{2}|\w+\. )",
    # "## Final answer", with B on the next line
    rf"(?:^|(?<=\n))(?:#{{1,6}} ?)?(?:the )?(?:final |correct )?{_ANSWER}\.?(?=\n)",
    # Final choice: B
    r"\b(?:final|correct|best|my) (?:choice|option|selection) ?:"
    r"|(?:^|(?<=\n))(?:choice|option) ?:",
    # 答え:イ
    rf"{_JAPANESE_ANSWER}(?:例|欄)?[\"'】\]〉》>)]? ?(?::|=|→|(?=\n))",
    # 【解答】イ
    rf"[【\[〈《(]{_JAPANESE_ANSWER}[】\]〉》)]",
    # 答 イ
    rf"(?<![^\s]){_JAPANESE_ANSWER}(?= )",
)
_ANNOUNCEMENTS = (
    # The answer to this question is B.
    rf"{_UNLESS_DISOWNED}\b{_ANSWER}"
    r"(?: (?:to|for|here|that|which|from)\b[^.\n:]{0,50}?)?"
    rf",?(?: {_ADVERB},?)?{_BE}\b",
    # The best option is B.
    rf"\b(?:{_GOOD}|final|my|only remaining)(?: [a-z]{{2,14}}){{1,2}}?"
    rf"(?: {_ADVERB})?{_BE}\b",
    # I change my answer to B.
    r"\b(?:change|changing|revise|correct|update) (?:my|the) answer to\b",
    # Final answer B
    r"\bfinal answer\b",
    # 正解はイです。
    rf"{_JAPANESE_ANSWER}(?:の(?:記号|番号|選択肢))? ?(?:としては|は)|正しくは",
    # 適切なものはイです。
    rf"{_JAPANESE_GOOD}(?:と(?:考え|思わ)れる|と考えられる)?[^\s。、,はが]{{1,8}}は",
    _other("announces"),
)
CUE = Searcher(
    f"(?P<words>(?P<heading>{'|'.join(_HEADINGS)})|{'|'.join(_ANNOUNCEMENTS)}){_LEAD}"
)
"""A heading, or the start of a sentence, that announces an answer."""

# Before an answer

BEFORE_CHOSEN = _anywhere(
    # I would pick B.    That leaves only B.    残るのはイ
    r"(?:\b(?:choose|chose|select|pick|go with|going with|go for|opt for|guess"
    r"|i(?:'d| would) say|i meant?|leaves(?: us with| only)?|leaving(?: only)?"
    rf"|corresponds to|matches)\b|残るのは|残りは|{_other('chooses')}){_LEAD}$"
)
BEFORE_THEREFORE = _anywhere(
    # Hence it must be B.    よって、イ
    r"(?:\b(?:so|therefore|thus|hence|in conclusion|we get|we have|giving|gives)\b"
    r"|したがって|従って|よって|ゆえに|つまり|以上(?:より|から)|だから|なので|ので|ため"
    rf"|から|より|∴|→|{_other('therefore')})[^.。!\n]{{0,50}}$"
)
OPENS_THEREFORE = re.compile(
    # Hence, 12 are left.    [Last step] So 12 are left.
    r"\W{0,6}(?:\w[\w ]{0,20}\] )?(?:(?:so|therefore|thus|hence|in conclusion)\b"
    rf"|したがって|従って|よって|ゆえに|以上(?:より|から)|{_other('therefore')})",
    re.I,
)
BEFORE_COPULA = _anywhere(
    # The metal is B.    気体はイ
    rf"(?:{_BE}\b| equals| be|\bi think|\bprobably|\bdefinitely|\bi\.e\."
    rf"|\bis (?:written|spelled|called)(?: as)?|ではなく|は|:|=|→"
    rf"|{_other('copula')}){_LEAD}$"
)
BEFORE_REJECTED = _anywhere(
    # It cannot be B.
    r"(?:\b(?:not|never|neither|nor|none of|rather than|instead of|except|unlike"
    r"|other than|rules? out|ruled out|eliminates?|exclude|reject|avoid|cannot)|n't|≠)"
    rf"(?: (?:be|choose|pick|select|the answer|a|an|the))?{_LEAD}$",
    # I don't think that it is B.
    r"(?:\bnot|n't|\bcannot)(?: really)? "
    r"(?:think|believe|say|sure|certain|tell|confirm|mean)\b"
    r"(?:(?!but)[^.,;\n]){0,40}$",
    # The wrong option is B.
    rf"\b(?:wrong|incorrect)(?: [a-z]{{2,12}})?(?:{_BE}|:){_LEAD}$",
    # 誤っているのはイ
    r"(?:誤り|誤って|間違い|間違って|不適切|不正解|誤答|正しくない|適切でない|除外)"
    rf"[^\s。、,はが]{{0,6}}[は:]{_LEAD}$",
    rf"{_other('negation')}{_LEAD}$",
)
BEFORE_DOUBT = _anywhere(
    # At first I took it for B.
    r"\b(?:at first|initially|originally|first glance|thought|tempt\w{0,4} to"
    r"|(?:might|may) (?:think|say|guess|choose|pick)"
    r"|(?:many|some|most) (?:people|students|would|might|may|think|say|pick|choose)"
    r"|whether|suppose|unless)\b"
    r"(?:(?!\bbut\b|\bso\b|however|final)[^.;\n]){0,70}$",
    # If it were hot, it would be B.
    r"\bif\b[^.;\n]{0,90}\bwould\b[^.;\n]{0,20}$",
    # If the answer is B, ...
    r"\bif (?:the answer|it) (?:is|were|was)[^.;,\n]{0,12}$",
    # 最初はイ
    r"(?:もし|仮に|最初は|初めは|はじめは|一見|当初)"
    r"(?:(?!が[、,]|しかし|最終)[^。\n]){0,40}$",
    # For example, B.
    r"(?:e\.g\.|for example|format|例えば|たとえば|(?<![答反])例:)[^.。\n]{0,16}$",
)
BEFORE_ALSO = _anywhere(
    # It could also be B.
    rf"\b(?:could|may|might) (?:also|equally|just as well) be{_LEAD}$"
)
BEFORE_LINE = re.compile(
    # - Option B
    rf"(?:[\s#>*•・✅👉-]|\d\. ){{0,6}}{_LEAD}",
    re.I,
)

# After an answer

AFTER_ENDS_LINE = re.compile(
    # イです。
    rf"{_CLOSE}(?:{_JAPANESE_BE})?[ .。!✓✔✅]{{0,3}}(?:\n|$)"
)
AFTER_ENDS_SENTENCE = re.compile(
    # B. It floats.    B, because it floats.
    rf"{_CLOSE}(?:{_JAPANESE_BE})?(?: ?(?:\n|$|[。!;]|\.(?!\d))"
    r"|,? (?:because|since|as|which|not|and (?:it|the|its))\b| [-—] )"
)
AFTER_OPENS = re.compile(
    # B) It floats.
    rf"[\"'」』]?(?:[).:,、。\]】]| [-—(]|{_JAPANESE_BE}|\("
    r"| (?=[^\x00-\x7f])| because\b)"
)
AFTER_SUBJECT = _any(
    # B shows a lever.    イは液体
    rf"{_CLOSE}(?:(?:is|are|was|has|have|does|do|would|could|can|shows?|says|seems?"
    r"|looks?)\b|[はもがをへ]|の(?!み)|から|まで|について|では|なら|なので|より|には)"
)
AFTER_CHOSEN = _any(
    # B is the correct one.
    rf"{_CLOSE}(?:{_BE}|is|are|must be)(?: {_ADVERB})? (?:the |my |our )?(?:only )?"
    rf"(?:{_GOOD}|(?:final )?answer|choice)\b(?! (?:only|if|when|for|in|about)\b|\?)",
    # B fits best.
    rf"{_CLOSE}(?:fits|matches|works)(?: best)?[.\n]",
    # イが最も適切です。
    rf"{_CLOSE}(?:だけ|のみ|の方|のほう|の[^\s。、,はが]{{1,5}})?[がは][、,]? ?"
    r"(?:最も|もっとも|一番|唯一の?)?"
    r"(?:正解|正答|答え|正し[いく]|適切|適当|妥当|適し|ふさわし|[当あ]てはま|入[るり]"
    rf"|該当|残[るり])(?![^。\n、,]{{0,10}}(?:{_JAPANESE_NOT}|[うよ]に|なら|とす))",
    # イを選びます。
    rf"{_CLOSE}(?:を選[びぶん択]|にし(?:ます|た))"
    rf"(?![^。\n、,]{{0,10}}(?:{_JAPANESE_NOT}|と|人|生徒|がち|場合))",
    # B: it floats → correct
    rf"{_CLOSE}[^\n。]{{0,60}}?"
    r"(?:[:→…—-] ?(?:正しい|正解|適切|correct)(?:です)?[.。!]?|[○◯✓✔✅])(?:\n|$)",
    rf"{_CLOSE}{_other('is_right')}",
)
AFTER_OFFERS = re.compile(
    # B. Or maybe C.    B; alternatively, C.    イ。もしくはウ
    rf"{_CLOSE}(?:{_JAPANESE_BE})?[\s.。,、;]{{1,4}}"
    r"(?:(?:or|alternatively|otherwise|if not|and(?: also)?|also)\b"
    rf"(?:,? (?:maybe|perhaps|possibly))?|または|あるいは|もしくは|或者){_LEAD}"
    r"(?P<other>[^\s.。,、]+(?: [^\s.。,]+){0,2})[.。]?\Z",
    re.I,
)
AFTER_ALSO = _any(
    # B is also correct.
    rf"{_CLOSE}(?:is|are|(?:could|may|might)) (?:also|equally) (?:be )?"
    rf"(?:{_GOOD}|the answer)",
    # B is right, too.
    rf"{_CLOSE}(?:is|are) {_GOOD},? (?:too|as well)",
    # イも正しい。
    rf"{_CLOSE}(?:も|でも)(?:正解|正しい|適切|[当あ]てはま|よい|可)"
    rf"(?![^。\n]{{0,12}}(?:{_JAPANESE_NOT}|が|ように))",
)
AFTER_REJECTED = _any(
    # B is wrong.    B doesn't float.
    rf"{_CLOSE}(?:(?:is|are|was|would be|must be|seems)(?: {_ADVERB})? "
    r"(?:wrong|incorrect|false|out|ruled out|eliminated|not)\b"
    r"|(?:is|are|was|does|do|did|ca|could|would)n't|(?:does|do|can|could|would) ?not"
    r"|can be (?:ruled|elim|excl))",
    # イではない。
    rf"{_CLOSE}(?:(?:で[はも]?|じゃ)(?:な[いく](?!でしょうか|かと)|あり[まえ得])"
    r"|以外|とは[言い限考])",
    # イは誤りです。
    rf"{_CLOSE}(?:という(?:の|わけ|こと))?(?:で?[はも]|が|を|だと|では)"
    r"[^。\n、,]{0,14}"
    r"(?:誤り|誤って|間違|不適|不正解|不十分|違[ういっ]|除外|正しく(?:は?な|あり)"
    r"|(?:正解|適切|答え)では|[当あ]てはま(?:らな|りませ)|選[びばべ](?:ませ|な))",
    # B: wrong    B ✗
    rf"{_CLOSE}(?:[:→…—-] ?(?:誤り|不適|不正解|wrong|incorrect)|[✗✘❌]|×(?! ?[\d(]))",
    rf"{_CLOSE}{_other('is_wrong')}",
)
AFTER_DOUBT = _any(
    # B?    B, if it floats.    イだとすると
    rf"{_CLOSE}(?:\?|か(?:な|しら|も|どうか|[?。]|と思いま?し?た)|(?:です|でしょう)か"
    r"|だ?と(?:思|考え)(?:いました|った|ました|た|いがち|がち|いきや)"
    r"|(?:だ|である)?と(?:する|したら|すれ|仮定)|だ?と(?:言|答え|選び|思い)い?たい"
    r"|なら|であれば|の場合|,? (?:only )?if\b)"
)

# Anywhere in a reply

RETRACTS = _anywhere(
    # B. No, I made a mistake.
    r"\b(?:i was (?:wrong|mistaken)|i made (?:a mistake|an error)|my mistake"
    r"|scratch that|i take (?:that|it) back|correction\b"
    r"|i mis(?:read|calculated|counted))",
    # イ。訂正します。
    r"訂正|撤回|間違えました|間違っていました|(?:誤り|間違い)でした|失礼しました",
)
RETRACTS_LAST = _anywhere(
    # B. That is wrong.
    r"\b(?:that|this)(?: is|'s| was)(?: wrong| incorrect| not right| not correct)\b"
    r"|(?:これ|それ)は(?:誤り|間違|違)"
)
RECONSIDERS = _anywhere(
    # A. Wait, it is B.
    r"\b(?:wait|actually|oops|sorry|on second thoughts?|on reflection"
    r"|reconsider\w{0,3}|hmm+|(?<!is )no(?=[,.!])|hold on|typo|just kidding"
    r"|(?:edit|update)(?=:))\b",
    # ア。いや、イです。
    r"いや[、, ]|いえ[、,]|やはり|やっぱり|待って|考え直|見直|すみません",
    _other("reconsiders"),
)
CONTRASTS = _anywhere(
    # A is close, but it is B.
    r"\b(?:but|however)\b|しかし|でも[、,]|ですが|だが",
    _other("contrasts"),
)
ASIDES = _anywhere(
    # x = 3. Check: 2 × 3 = 6.
    r"\b(?:check(?:ing)?|verif(?:y|ying|ication)|note|by the way)\b"
    r"|検算|確認|確かめ|ちなみに|なお[、,]|参考|補足"
)
REFUSES = _anywhere(
    # I can't see the figure.
    r"\b(?:i|we)(?: am|'m| are)? (?:(?:really|still|just) )?"
    r"(?:can(?:no|')t|can not|unable|not able|do(?: not|n't) (?:know|see|have)"
    r"|won't|will not|must decline|need (?:the|a|more))",
    # Please provide the figure.
    r"\b(?:cannot|can't) be (?:determined|answered|read)"
    r"|\bplease (?:provide|share|upload|attach)|\bbefore i can\b"
    r"|\bnot enough information|\bas an ai\b"
    r"|\b(?:impossible|not possible) to (?:determine|answer|provide|solve|tell)",
    # 判断できません。
    r"(?:回答|解答|お?答え|判断|判読|判別|特定|確認|選択|選ぶ|読み取り|読み取る|見る"
    r"|解く|お手伝い)(?:する)?(?:こと)?[がはも]?でき(?:ません|ない|かね)",
    # 図が見えません。
    r"答えられ(?:ません|ない)|[わ分]かりません|読み取れ(?:ません|ない)|見当たりません"
    r"|見えません|選べません|表示されていな|教えてください",
    _other("refuses"),
)
PONDERS = _anywhere(
    # Let us look at B.
    r"\b(?:let|consider|look|first|start|begin|examine|about|check)\b"
    r"|について|まず|見てみ|検討|確認"
)
NEGATES = _anywhere(
    # B never floats.
    r"\b(?:no|not|never|none|neither|only if|but|except|error|either)\b|n't"
    r"|ない|なく|ません|誤|違|不|迷|どちら|\?",
    rf"{_other('negation')}(?![a-z])",
)
STEP = re.compile(
    # 5 × 4 = 20
    r"\d ?[-+×*·/÷] ?\d[^=]{0,40}="
)
GUESSES = _anywhere(
    # It might be B, or perhaps C.
    r"\b(?:maybe|perhaps|possibly|possible too|possibilit\w+|candidates|either"
    r"|alternatively|(?:could|might|may)(?: also)? be)\b|(?:^|[.,] )or\b"
    r"|かもしれ|どちらか|いずれか"
)
