"""The outlet that a page credits, else its site."""

import re

from topicspider.analysis.fields.byline import Byline, names_of
from topicspider.analysis.fields.linked_data import LinkedData
from topicspider.analysis.html.document import Document
from topicspider.analysis.urls import host_of

MAX_NAME_LENGTH = 80

_SITE_TAGS = ("og:site_name", "sitename", "citation_journal_title", "application-name", "dc.publisher")
_LABELS = "作者|责任编辑|责编|编辑|发布|时间|日期|浏览|点击|阅读|分享|字号|字体"
_CHINESE_CREDIT = re.compile(
    r"(?:(?<!图片)(?<!数据)(?<!资料)(?<!图)(?:[来來]源|稿源|出处)\s?[:：]|本文来源于?|本文转载?自[:：]?)\s*"
    rf"(?!{_LABELS})([A-Za-z][A-Za-z .]*[A-Za-z](?!\w)|[^\s|，。,;；()（）\[\]【】:：]{{2,30}}?)"
    rf"(?=$|[\s|，。,;；()（）\[\]【】]|\d{{4}}[-年/.]|{_LABELS})"
)
_ENGLISH_CREDIT = re.compile(
    r"(?:(?:^|[|·•] ?|\d )Source ?:|(?:[Oo]riginally (?:published|appeared)|[Rr]epublished) (?:by|in|on|at|from))\s*"
    r"(?!(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d)"
    r"((?:the )?[A-Z][\w&'’-]*(?:\.[a-z]+)*(?: (?:of |the |& )?(?!Editor|Author|Updated)[A-Z][\w&'’-]*){0,5})"
)


def declared_site(document: Document, data: LinkedData) -> str | None:
    names = [*map(document.meta.get, _SITE_TAGS), data.site_name(), *data.names("publisher")]
    return next((name for name in names if name and len(name) <= MAX_NAME_LENGTH and "://" not in name), None)


def find_source(document: Document, byline: Byline, site: str | None) -> str | None:
    for block in (*byline.opening, *byline.closing):
        credit = _CHINESE_CREDIT.search(block.text) or _ENGLISH_CREDIT.search(block.text)
        # Under a picture or a chart, "Source:" credits only that.
        if credit and block.tag != "figcaption" and "caption" not in names_of(block.box):
            return credit[1]
    declared = document.meta.get("contentsource") or document.meta.get("source", "")
    if not declared.isascii() and len(declared) <= MAX_NAME_LENGTH:  # a custom of Chinese news sites
        return declared.removeprefix("来源：")
    return (site or "").strip("【】") or host_of(document.url or "").removeprefix("www.") or None
