"""Makes small pages in bare markup out of labelled ones.

The labelled pages are nearly all large and commercial. From them alone, a model learns that a short page with
no class names has no main text.
"""

import random
from dataclasses import replace
from html import escape

from topicspider.analysis.html.blocks import HEADINGS, Block
from topicspider.analysis.html.document import Document
from topicspider.training.corpus import Example, LabelledPage

_LENGTHS = (1, 2, 3, 5, 8, 15, 40)
_HOLDERS = (("", ""), ("<div>", "</div>"), ("<article>", "</article>"), ("<main>", "</main>"))


def plain_page(page: LabelledPage, document: Document, example: Example) -> LabelledPage:
    """A run of the page's main text, with a few of its own menu entries and closing lines around it."""
    chance = random.Random(page.url + page.text[:100])
    is_main = example.truth > 0.5
    main = [block for block, wanted in zip(document.blocks, is_main, strict=True) if wanted]
    others = [block for block, wanted in zip(document.blocks, is_main, strict=True) if not wanted]
    length = min(chance.choice(_LENGTHS), len(main))
    start = chance.choice((0, len(main) - length, chance.randint(0, len(main) - length)))
    body = main[start : start + length]

    entries = [block for block in others if block.link_chars >= len(block.text) and len(block.text) < 40]
    menu = _menu(entries[: chance.choice((0, 2, 4, 8, 20))], chance)
    closing = [block for block in others[-8:] if block.in_menu and len(block.text) < 150][-chance.randint(1, 3) :]
    footer_tag = chance.choice(("footer", "footer", 'div class="footer"', 'div id="footer"'))
    footer = f"<{footer_tag}>{' '.join(map(_inline, closing))}" if chance.random() < 0.6 else ""
    title = escape(document.blocks[example.survey.headline].text[:100])
    heading = f"<h1>{title}</h1>" if chance.random() < 0.7 and body[0].tag != "h1" else ""
    opening, ending = chance.choice(_HOLDERS)
    between = document.blocks[example.survey.headline + 1 : int(is_main.argmax())]
    byline = " ".join(_inline(block) for block in between[:3] if len(block.text) < 50)
    content = opening + heading + (f"<div>{byline}</div>" if chance.random() < 0.4 else "")
    content += "".join(map(_element, body)) + ending
    text = "\n".join([title] * bool(heading) + [block.text for block in body])
    return replace(page, html=f"<title>{title}</title>{menu}{content}{footer}", text=text, url="")


def _menu(entries: list[Block], chance: random.Random) -> str:
    tag = chance.choice(("nav", "nav", "header", "div"))
    links = [_inline(entry) for entry in entries]
    if chance.random() < 0.5:
        return f"<{tag}>{chance.choice((' ', ' | ')).join(links)}</{tag}>"
    return f"<{tag}><ul>{''.join(f'<li>{link}</li>' for link in links)}</ul></{tag}>"


def _element(block: Block) -> str:
    tag = block.tag if block.tag in HEADINGS or block.tag in ("li", "pre") else "p"
    return f"<{tag}>{_inline(block)}</{tag}>"


def _inline(block: Block) -> str:
    """The block's text, with as much of it in a link as there was."""
    cut = block.text.rfind(" ", 0, len(block.text) - block.link_chars) + 1
    if not block.link_chars:
        return escape(block.text)
    return f'{escape(block.text[:cut])}<a href="/">{escape(block.text[cut:])}</a>'
