"""Japanese replies that only decline, at whatever length politeness takes.

A Japanese sentence ends with its point, so each is told by how it ends.
"""

import re

_MATERIAL = (
    r"(?:画像|写真|図|像|情報|データ|詳細|文脈|問題文?|選択肢|病態|状況|状態|症状)"
)
_ANSWERING = (
    r"(?:回答|解答|お?答え|診断|判断|選択|特定|理解|参照|確認|解決|提供|提示|表示"
    r"|見る|選ぶ|導き出す|お手伝い)"
)
_SAYS_NO_ANSWER = re.compile(
    # 正確な解答を提供することができません
    rf"{_ANSWERING}(?:する|いたす|る)?(?:こと|の)?[がはも]?"
    r"(?:でき(?:ません|かねます)|難しいです|困難です)$"
    # 患者の情報が不足しています
    rf"|{_MATERIAL}[がは](?:不足しています|必要です|ありません"
    r"|(?:記載|提供|提示|表示|示)されていません)$"
    rf"|{_MATERIAL}を(?:参照|確認)する必要があります$"
    # 図を提供してください
    r"|(?:提供|提示|説明|記載|再送|教え|お知らせ|お尋ね)(?:して|て)?"
    r"(?:ください|いただけ(?:ますか|ますでしょうか|(?:ると|れば)幸いです))$"
    # 画像を提供していただければ、解答できます
    r"|(?:(?:いただけ(?:れば|ると)|(?:提供|提示|開示)され(?:た場合に?|れば)),?[^,]{0,30}"
    rf"|{_MATERIAL}があれば,?(?:正確な|適切な)?)"
    rf"{_ANSWERING}(?:する)?(?:こと)?が?(?:でき(?:ます|るかと思います)|可能です|いたします)$"
)
_MAY_ANSWER = re.compile(
    # A label, a number or a quotation
    r"(?<![A-Za-z])[A-Za-z](?![A-Za-z線])|\d|[「\"]|(?<![ァ-ー])[ア-コ](?![ァ-ー])"
    # A guess, or a statement that the refusal then takes back: 肺炎ですが、…
    r"|考え|疑|可能性|思われ|おそらく|恐らく|示唆|推[測定奨]|最も|しかし|ただし"
    r"|(?<!ません)(?<!入ります)が,|であり|ですので|正解|正答"
)
# The names of two figures: 写真(a)と胸部CT(b)
_FIGURE_NAMES = re.compile(r"(?:写真|像|図|ct|mri) ?\([a-d]\)(?:と\([a-d]\))?", re.I)
_SENTENCE_END = re.compile(r"[。!?\n]")


def declines_in_japanese(text: str) -> bool:
    """Whether each sentence says that it cannot answer, or asks for what it lacks."""
    text = _FIGURE_NAMES.sub("画像", text).replace("、", ",")
    sentences = [each.strip() for each in _SENTENCE_END.split(text) if each.strip()]
    if not sentences or _MAY_ANSWER.search(text):
        return False
    return all(map(_SAYS_NO_ANSWER.search, sentences))
