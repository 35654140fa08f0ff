"""Booklets of our own writing, printed to PDF by the browser."""

import io
import re

from PIL import Image, ImageFilter

STORY = [
    "次の文章を読んで、あとの問いに答えなさい。",
    "　町はずれの古い<ruby>図書館<rt>としょかん</rt></ruby>には、大きな時計がかかっている。春の初めの朝、美咲はその前で足を止めた。"
    "いつもは正しい時刻を示している針が、今日は八時のまま動いていなかったからだ。窓の外では、<ruby>桜<rt>さくら</rt></ruby>の花びらが静かに風に運ばれていた。",
    "　受付の人にたずねると、時計を直せる職人はもう町に一人しかいないという。美咲は、祖父が若いころに時計の店で働いていたことを思い出した。"
    "家に帰って話をすると、祖父はしばらく考えてから、<ruby>押入<rt>おしい</rt></ruby>れの奥の道具箱を取り出した。",
]
BALLOONS = [
    "この時計は、わたしが生まれる前から動いていたのですね。",
    "そうだよ。毎日少しずつ手入れをすれば、まだ長く使えるはずだ。",
]
QUESTIONS = [
    ("美咲が足を止めた理由として最も適切なものを、次の１から４までの中から一つ選びなさい。",
     ["時計の針が動いていなかったから。", "図書館が閉まっていたから。", "祖父に名前を呼ばれたから。", "桜の花が美しかったから。"]),
    ("祖父が道具箱を取り出したときの気持ちを、文章中の言葉を使って書きなさい。", []),
    ("二人の会話から分かることを、次の１から４までの中から一つ選びなさい。",
     ["時計は新しく買ったものである。", "時計は手入れをすれば使える。", "祖父は時計を売るつもりである。", "美咲は時計に関心がない。"]),
]  # fmt: skip


def without_ruby(text):
    return re.sub(r"<rt>.*?</rt>|</?ruby>|!\[\]\(.*?\)|\s", "", text)


def vertical():
    story = "".join(f"<p>{paragraph}</p>" for paragraph in STORY)
    balloons = "".join(f"<div class=balloon>{words}</div>" for words in BALLOONS)
    questions = "".join(
        f"<p class=q>問{'一二三'[n]}　{text}</p>"
        + "".join(f"<p class=o>{'１２３４'[m]}　{o}</p>" for m, o in enumerate(options))
        for n, (text, options) in enumerate(QUESTIONS)
    )
    sheets = [f"{story}<div class=talk>{balloons}</div>", questions]
    return """<html lang=ja><style>@page { size: A4; margin: 0 } body { margin: 0; font: 12pt/2 "Noto Serif CJK JP", serif }
    section { position: relative; height: 296mm; break-after: page } p { margin: 0 } .q { margin-right: 1.5em } .o { margin-top: 2em }
    main { writing-mode: vertical-rl; position: absolute; top: 30mm; right: 20mm; height: 225mm; width: 170mm }
    .talk { display: flex; gap: 4em; margin-right: 2em } footer { position: absolute; bottom: 12mm; left: 90mm; font-size: 9pt }
    .balloon { height: 13em; padding: 1em; border: 1px solid; border-radius: 1.5em; position: relative }
    .balloon::after { content: ""; position: absolute; bottom: -14px; left: 40%; border: 7px solid transparent; border-top-color: #000 }
    </style>""" + "".join(
        f"<section><main>{each}</main><footer>国語－{n}</footer></section>"
        for n, each in enumerate(sheets, 1)
    )


TWO_COLUMNS = """<style>@page { size: A4; margin: 20mm } body { font: 11pt/1.35 "DejaVu Serif" } p { margin: .3em 0 }
main { columns: 2; column-gap: 9mm; column-fill: auto; height: 150mm } .q { margin-top: 1.2em } .new { break-before: column }
.turned { width: 200px; height: 110px; margin: 60px 0; border: 1px solid; transform: rotate(-90deg); font-size: 9pt }</style>
<h2>Spring test in general science, for the second year of the course</h2><main>
<p class=q>1. Which of these gases do green plants take in from the air when they make their own food?</p>
<p>A. oxygen</p><p>B. carbon dioxide, which is written CO<sub>2</sub></p><p>C. nitrogen</p>
<p class=q>2. The triangle below has an area of 6 cm<sup>2</sup> and a base that is 4 cm long.</p>
<svg width=160 height=90><path d="M10 70H150L60 5z" fill="none" stroke="black"/><text x=70 y=86>4 cm</text></svg>
<p>(a) Find its height.</p><p>(b) Explain why the area stays the same when the top corner slides sideways.</p>
<p class="q new">Read the passage and answer questions 3 and 4.</p>
<p>Snails come out after rain because dry air takes water from their soft bodies faster than they can drink it.</p>
<p class=q>3. When are snails most likely to be seen moving about in a garden?</p><p>A. at noon</p><p>B. after rain</p><p>C. in frost</p>
<p class=q>4. What does the note below say that the pupils should bring?</p>
<div class=turned>Field trip on Friday. Bring a notebook, a pencil and boots. Meet at the gate at nine.</div></main>"""


def printed(browser, html, path):
    page = browser.new_page()
    page.set_content(html)
    page.pdf(path=path, prefer_css_page_size=True)
    page.close()
    return path


def scanned(source, path, skew=0.0, turn=0):
    """Pictures of the pages, a little blurred and compressed, with no text layer."""
    import pypdfium2

    pages = []
    for page in pypdfium2.PdfDocument(source):
        picture = (
            page.render(scale=300 / 72)
            .to_pil()
            .convert("L")
            .rotate(skew, Image.Resampling.BICUBIC, fillcolor=255)
        )
        picture.rotate(turn, expand=True).filter(ImageFilter.GaussianBlur(0.6)).save(
            data := io.BytesIO(), "JPEG", quality=70
        )
        pages.append(Image.open(data))
    pages[0].save(path, save_all=True, append_images=pages[1:], resolution=300)
    return path
