"""The words by which a reply gives, rejects or takes back an answer, in English and Japanese.

Patterns named `BEFORE_*` end where an answer starts, and `AFTER_*` start where it ends.
All repeats are bounded, so that no reply can make a search slow.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.I)


_ADVERB = (
    r"(?:therefore|thus|then|clearly|probably|most likely|likely|definitely|certainly|actually|indeed"
    r"|simply|obviously|still|really|in fact|instead|approximately|about|roughly|exactly|also)"
)
_POINTER = r"(?:options?|choices?|letter|label|number|no\.(?= ?\d)|選択肢|記号|番号|おそらく|やはり|もちろん|およそ|約|ずばり)"
_LEAD = rf"(?:[\s:,、\"'「『(\[【<>≈]|-(?=\s)|\b{_ADVERB}\b|\b(?:the|an)(?= )|{_POINTER}(?![a-z])){{0,12}}"
_BE = r"(?: is| are|'s| would be| must be| should be| will be| has to be| seems to be| appears to be| remains)"
_GOOD = r"(?:correct|right|best|true|valid|most (?:appropriate|accurate|suitable|likely|plausible))"
_ANSWER = r"(?:answers?|ans|antwort|réponse|respuesta|resposta|risposta)"
_KOTAE = r"(?:答え|解答|回答|(?<!不)正解|正答|答案|(?<![誤応問])答|結論)"
_FITTING = r"(?<![不非])(?:正しい|正しく述べた|適切な|適当な|妥当な|[当あ]てはまる|入る|ふさわしい|適した|適する|該当する|選ぶべき|求める)"
_WRONG_ONE = r"(?<!wrong )(?<!incorrect )(?<!common )(?<!tempting )(?<!previous )(?<!first )(?<!initial )"

CUE = re.compile(
    "(?:(?P<heading>"
    + "|".join((
        rf"{_WRONG_ONE}(?<![a-z]){_ANSWER}[\"'\]]? ?(?:\([^()\n]{{1,20}}\) ?)?(?::|=|→|[-—](?=\s))",
        rf"(?:^|(?<=\n))(?:#{{1,6}} ?)?(?:the )?(?:final |correct )?{_ANSWER}\.?(?=\n)",
        r"\b(?:final|correct|best|my) (?:choice|option|selection) ?:|(?:^|(?<=\n))(?:choice|option) ?:",
        rf"{_KOTAE}(?:例|欄)?[\"'】\]〉》>)]? ?(?::|=|→|(?=\n))|[【\[〈《(]{_KOTAE}[】\]〉》)]|(?<![^\s]){_KOTAE}(?= )",
    ))
    + ")|"
    + "|".join((
        rf"{_WRONG_ONE}\b{_ANSWER}(?: (?:to|for|here|that|which|from)\b[^.\n:]{{0,50}}?)?,?(?: {_ADVERB},?)?"
        rf"(?:{_BE}| ist| est| es)\b",
        rf"\b(?:{_GOOD}|final|my|only remaining)(?: [a-z]{{2,14}}){{1,2}}?(?: {_ADVERB})?{_BE}\b",
        r"\b(?:change|changing|revise|correct|update) (?:my|the) answer to\b|\bfinal answer\b",
        rf"{_KOTAE}(?:の(?:記号|番号|選択肢))? ?(?:としては|は|是|为)|正しくは",
        rf"{_FITTING}(?:と(?:考え|思わ)れる|と考えられる)?[^\s。、,はが]{{1,8}}は",
    ))
    + f"){_LEAD}",
    re.I,
)  # fmt: skip

BEFORE_CHOSEN = _any(
    r"(?:\b(?:choose|chose|select|pick|go with|going with|go for|opt for|guess|i(?:'d| would) say|i meant?"
    rf"|leaves(?: us with| only)?|leaving(?: only)?|corresponds to|matches)\b|残るのは|残りは){_LEAD}$"
)
BEFORE_THEREFORE = _any(
    r"(?:\b(?:so|therefore|thus|hence|in conclusion|we get|we have|giving|gives)\b|したがって|従って|よって|ゆえに"
    r"|つまり|以上(?:より|から)|だから|なので|ので|ため|から|より|∴|→)[^.。!\n]{0,50}$"
)
BEFORE_COPULA = _any(
    rf"(?:{_BE}\b| equals| be|\bi think|\bprobably|\bdefinitely|\bi\.e\.|\bis (?:written|spelled|called)(?: as)?|ではなく|は|:|=|→){_LEAD}$"
)
BEFORE_REJECTED = _any(
    r"(?:\b(?:not|never|neither|nor|none of|rather than|instead of|except|unlike|other than|rules? out|ruled out"
    rf"|eliminates?|exclude|reject|avoid|cannot)|n't|≠)(?: (?:be|choose|pick|select|the answer|a|an|the))?{_LEAD}$",
    r"(?:\bnot|n't|\bcannot)(?: really)? (?:think|believe|say|sure|certain|tell|confirm|mean)\b(?:(?!but)[^.,;\n]){0,40}$",
    rf"\b(?:wrong|incorrect)(?: [a-z]{{2,12}})?(?:{_BE}|:){_LEAD}$",
    rf"(?:誤り|誤って|間違い|間違って|不適切|不正解|誤答|正しくない|適切でない|除外)[^\s。、,はが]{{0,6}}[は:]{_LEAD}$",
)
BEFORE_DOUBT = _any(
    r"\b(?:at first|initially|originally|first glance|thought|tempt\w{0,4} to|(?:might|may) (?:think|say|guess|choose|pick)"
    r"|(?:many|some|most) (?:people|students|would|might|may|think|say|pick|choose)|whether|suppose|unless)\b"
    r"(?:(?!\bbut\b|\bso\b|however|final)[^.;\n]){0,70}$",
    r"\bif\b[^.;\n]{0,90}\bwould\b[^.;\n]{0,20}$",
    r"\bif (?:the answer|it) (?:is|were|was)[^.;,\n]{0,12}$",
    r"(?:もし|仮に|最初は|初めは|はじめは|一見|当初)(?:(?!が[、,]|しかし|最終)[^。\n]){0,40}$",
    r"(?:e\.g\.|for example|format|例えば|たとえば|(?<![答反])例:)[^.。\n]{0,16}$",
)
BEFORE_ALSO = _any(rf"\b(?:could|may|might) (?:also|equally|just as well) be{_LEAD}$")
BEFORE_LINE = re.compile(rf"(?:[\s#>*•・✅👉-]|\d\. ){{0,6}}{_LEAD}", re.I)

_CLOSE = r"[ \"'」』)\]】>]{0,4}(?:\([^()\n]{0,80}\))?[ \"'」』)\]】]{0,3}"
_COPULA = (
    r"(?:です|でした|だ(?![かけとっろ])|である|であると[考思言い]\w{1,6}|でしょう|だろう|[とに]な(?:る|ります)"
    r"|だ?と(?:思|考え|判断|言え|いえ|わか|分か|推測)\w{1,6}|と書(?:く|きます)|ではないでしょうか|ではないかと\w{1,6})[ねよ]?"
)
_NO = r"(?:ない|なく|なかっ|ません|ず|誤|間違|不適)"

AFTER_ENDS_LINE = re.compile(rf"{_CLOSE}(?:{_COPULA})?[ .。!✓✔✅]{{0,3}}(?:\n|$)")
AFTER_ENDS_SENTENCE = re.compile(
    rf"{_CLOSE}(?:{_COPULA})?(?: ?(?:\n|$|[。!;]|\.(?!\d))|,? (?:because|since|as|which|not|and (?:it|the|its))\b| [-—] )"
)
AFTER_OPENS = re.compile(
    rf"[\"'」』]?(?:[).:,、。\]】]| [-—(]|{_COPULA}|\(| (?=[^\x00-\x7f])| because\b)"
)
AFTER_SUBJECT = _any(
    rf"{_CLOSE}(?:(?:is|are|was|has|have|does|do|would|could|can|shows?|says|seems?|looks?)\b"
    r"|[はもがをへ]|の(?!み)|から|まで|について|では|なら|なので|より|には)"
)
AFTER_CHOSEN = _any(
    rf"{_CLOSE}(?:{_BE}|is|are|must be)(?: {_ADVERB})? (?:the |my |our )?(?:only )?(?:{_GOOD}|(?:final )?answer|choice)\b"
    r"(?! (?:only|if|when|for|in|about)\b|\?)",
    rf"{_CLOSE}(?:fits|matches|works)(?: best)?[.\n]",
    rf"{_CLOSE}(?:だけ|のみ|の方|のほう|の[^\s。、,はが]{{1,5}})?[がは][、,]? ?(?:最も|もっとも|一番|唯一の?)?"
    rf"(?:正解|正答|答え|正し[いく]|適切|適当|妥当|適し|ふさわし|[当あ]てはま|入[るり]|該当|残[るり])(?![^。\n、,]{{0,10}}(?:{_NO}|[うよ]に|なら|とす))",
    rf"{_CLOSE}(?:を選[びぶん択]|にし(?:ます|た))(?![^。\n、,]{{0,10}}(?:{_NO}|と|人|生徒|がち|場合))",
    rf"{_CLOSE}[^\n。]{{0,60}}?(?:[:→…—-] ?(?:正しい|正解|適切|correct)(?:です)?[.。!]?|[○◯✓✔✅])(?:\n|$)",
)
AFTER_ALSO = _any(
    rf"{_CLOSE}(?:is|are|(?:could|may|might)) (?:also|equally) (?:be )?(?:{_GOOD}|the answer)",
    rf"{_CLOSE}(?:is|are) {_GOOD},? (?:too|as well)",
    rf"{_CLOSE}(?:も|でも)(?:正解|正しい|適切|[当あ]てはま|よい|可)(?![^。\n]{{0,12}}(?:{_NO}|が|ように))",
)
AFTER_REJECTED = _any(
    rf"{_CLOSE}(?:(?:is|are|was|would be|must be|seems)(?: {_ADVERB})? (?:wrong|incorrect|false|out|ruled out|eliminated|not)\b"
    r"|(?:is|are|was|does|do|did|ca|could|would)n't|(?:does|do|can|could|would) ?not|can be (?:ruled|elim|excl))",
    rf"{_CLOSE}(?:(?:で[はも]?|じゃ)(?:な[いく](?!でしょうか|かと)|あり[まえ得])|以外|とは[言い限考])",
    rf"{_CLOSE}(?:という(?:の|わけ|こと))?(?:で?[はも]|が|を|だと|では)[^。\n、,]{{0,14}}"
    r"(?:誤り|誤って|間違|不適|不正解|不十分|違[ういっ]|除外|正しく(?:は?な|あり)|(?:正解|適切|答え)では|[当あ]てはま(?:らな|りませ)|選[びばべ](?:ませ|な))",
    rf"{_CLOSE}(?:[:→…—-] ?(?:誤り|不適|不正解|wrong|incorrect)|[✗✘❌]|×(?! ?[\d(]))",
)
AFTER_DOUBT = _any(
    rf"{_CLOSE}(?:\?|か(?:な|しら|も|どうか|[?。]|と思いま?し?た)|(?:です|でしょう)か|だ?と(?:思|考え)(?:いました|った|ました|た|いがち|がち|いきや)"
    r"|(?:だ|である)?と(?:する|したら|すれ|仮定)|だ?と(?:言|答え|選び|思い)い?たい|なら|であれば|の場合|,? (?:only )?if\b)"
)

EITHER = r"(?:or|and/or|or (?:maybe|possibly|perhaps|else)|maybe|または|又は|もしくは|あるいは|ないし|それとも|か|/|~|〜|から)"
BOTH = r"(?:and|&|\+|と|や|および|及び|そして|も|・)"

RETRACTS = _any(
    r"\b(?:i was (?:wrong|mistaken)|i made (?:a mistake|an error)|my mistake|scratch that|i take (?:that|it) back"
    r"|correction\b|i mis(?:read|calculated|counted))",
    r"訂正|撤回|間違えました|間違っていました|(?:誤り|間違い)でした|失礼しました",
)
RETRACTS_LAST = _any(
    r"\b(?:that|this)(?: is|'s| was)(?: wrong| incorrect| not right| not correct)\b|(?:これ|それ)は(?:誤り|間違|違)"
)
RECONSIDERS = _any(
    r"\b(?:wait|actually|oops|sorry|on second thoughts?|on reflection|reconsider\w{0,3}|hmm+|no(?=[,.!]))\b",
    r"いや[、, ]|いえ[、,]|やはり|やっぱり|待って|考え直|見直|すみません",
)
CONTRASTS = _any(r"\b(?:but|however)\b|しかし|でも[、,]|ですが|だが")
ASIDES = _any(
    r"\b(?:check(?:ing)?|verif(?:y|ying|ication)|note|by the way)\b|検算|確認|確かめ|ちなみに|なお[、,]|参考|補足"
)
REFUSES = _any(
    r"\b(?:i|we)(?: am|'m| are)? (?:(?:really|still|just) )?(?:can(?:no|')t|can not|unable|not able|do(?: not|n't) (?:know|see|have)"
    r"|won't|will not|must decline|need (?:the|a|more))",
    r"\b(?:cannot|can't) be (?:determined|answered|read)|\bplease (?:provide|share|upload|attach)|\bbefore i can\b"
    r"|\bnot enough information|\bas an ai\b",
    r"(?:回答|解答|お?答え|判断|判読|判別|特定|確認|選択|選ぶ|読み取り|読み取る|見る|解く|お手伝い)(?:する)?(?:こと)?[がはも]?でき(?:ません|ない|かね)",
    r"答えられ(?:ません|ない)|[わ分]かりません|読み取れ(?:ません|ない)|見当たりません|見えません|選べません|表示されていな|教えてください",
)
PONDERS = _any(
    r"\b(?:let|consider|look|first|start|begin|examine|about|check)\b|について|まず|見てみ|検討|確認"
)
NEGATES = _any(
    r"\b(?:no|not|never|none|neither|only if|but|except|error|either)\b|n't|ない|なく|ません|誤|違|不|迷|どちら|\?"
)
