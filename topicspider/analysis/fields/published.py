"""When the page was published."""

import re
from collections.abc import Iterable, Iterator

from topicspider.analysis.fields.byline import Byline, inline_elements, is_foreign, names_of
from topicspider.analysis.fields.dates import dates_in, parse_date
from topicspider.analysis.fields.linked_data import LinkedData
from topicspider.analysis.html.document import Block, Document

FIRST_WEB_YEAR = "1995"  # an earlier date under a headline is that of an event

_PUBLISHED_TAGS = (
    "article:published_time", "datepublished", "citation_publication_date", "citation_date", "citation_online_date",
    "dc.date.issued", "dcterms.issued", "prism.publicationdate", "og:published_time", "og:article:published_time",
    "article:published", "publishdate", "pubdate", "publish_date", "publish-date", "published_time", "published_at",
    "publication_date", "published", "parsely-pub-date", "sailthru.date", "og:release_date", "og:time",
    "firstpublishedtime", "dc.date", "dcterms.date", "dc.date.created", "dcterms.created", "datecreated", "date",
)  # fmt: skip
_UPDATED_TAGS = ("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified", "dc.date.modified")
_SAYS_PUBLISHED = re.compile(
    r"(?:publish|post|creat|written|releas|asked|\bdate\b|发[布表稿]|發[布佈表]|时间|日期"
    r"|(?<!re)publi[ck](?!um)|publié|veröffentlicht|erstellt|pubblic|опублик|opublik|yayın|公開|投稿|입력"
    r"|közzét|megjelen|เผยแพร่|প্রকাশ|प्रकाशित|نشر|انتشار|פורסם|δημοσι|julkais|terbit|опублік|публикув"
    r"|đăng(?! k[ýí]| nhập))",
    re.I,
)
_SAYS_UPDATED = re.compile(
    r"updat|modif|edited|revi[se]|更新|修改|编辑于|aktuali|geändert"
    r"|mise? à jour|ac?tuali[zs]|aggiorn|bijgewerkt|обнов|оновл|актуализ|изменен(?!и)|изменение:|güncel|수정|actualitz"
    r"|gewijzigd|uppdater|opp?dater|päivit|muokat|frissít|módosít|zmodyfik|upraven|ενημερ[ωώ]"
    r"|perbarui|pembaruan|kemas ?kini|sasishwa|cập nhật"
    r"|อั[ปพ]เด[ตท]|ปรับปรุง|แก้ไข|আপডেট|হালনাগাদ|সংশোধ|अपडेट|अद्यत[नि]|संशोधित|עודכן|עדכון"
    r"|تحديث|تعديل|مُ?حدّ?ث|به?[\u200c ]?روز ?\u200c?رسانی|ویرایش",
    re.IGNORECASE,
)
# Some languages put the verb last: it then ends the line, or a date follows that has its own verb behind it.
_ENDS_UPDATED = re.compile(
    r"[日일]? ?(?:\d\d?:\d\d )?(?:に?更新|수정|(?:tarihinde )?güncellendi|को अपडेट(?: किया गया)?)\W*"
    r"(?:$|(?=\d[\d年月日./: -]+に?(?:公開|投稿)\W*$))",
    re.IGNORECASE,
)
_SAYS_OTHER = re.compile(
    r"\b(?:until|since|ends?|expires?|deadline|due|joined|registered|born|died|from|before|after|today|accessed|retrieved)\b"
    r"|\b(?:bis|seit|geboren|jusqu.au|depuis|hasta|desde|até|fino al|до)\b|截止|注册|今天|推荐",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\d{4}")
_POSTED = re.compile(r"published|posted|发[布表]|發[布佈表]", re.IGNORECASE)
_DATELINE = re.compile(r"(?<![a-z])date|publish|posted")
_IN_A_PHRASE = re.compile(r"\b(?:on|of|in|for|to) $")
_LABEL_LENGTH = 24
_MAX_UNLABELLED_LENGTH = 110
_SENTENCE_END = re.compile(r"(?:[a-z]{3}|\b(?:on|in|by) [\w ,]{0,16}\d{4})[.!?]$|。|，")


def find_published(document: Document, data: LinkedData, byline: Byline, language: str | None) -> str | None:
    """The day of first publication. A page that gives only the day of its last update gets that."""
    day_first = _is_day_first(document, language)
    declared = [*data.values("datePublished"), *map(document.meta.get, _PUBLISHED_TAGS), *data.values("dateCreated")]
    stated = _first_date(declared, day_first)
    shown = list(_shown_dates(byline, day_first))
    first = next((day for day, is_update in shown if not is_update), None)
    if stated:
        return first if first and _corrects(first, stated) else stated
    updates = [*(day for day, _ in shown), *data.values("dateModified"), *map(document.meta.get, _UPDATED_TAGS)]
    return (
        first
        or _first_date(_marked_up(document), day_first)
        or _elsewhere(document, day_first)
        or _first_date(updates, day_first)
    )


def _corrects(shown: str, stated: str) -> bool:
    """Site builders stamp a page anew at each release, and servers in their own time zone: the byline is then older."""
    return FIRST_WEB_YEAR <= shown[:10] < stated[:10]


def _first_date(values: Iterable[str | None], day_first: bool | None) -> str | None:
    return next((day for value in values if value and (day := parse_date(value, day_first))), None)


def _shown_dates(byline: Byline, day_first: bool | None) -> Iterator[tuple[str, bool]]:
    """The dates in the byline, each with whether it is the date of an update."""
    above = ""
    for block in byline.opening:
        yield from _in_time_elements(block, day_first)
        is_bare = len(block.text) <= _MAX_UNLABELLED_LENGTH and not _SENTENCE_END.search(block.text)
        yield from _in_text(block, above, day_first, needs_label=not is_bare or block.tag in ("h1", "h2", "h3"))
        above = block.text if len(block.text) <= _LABEL_LENGTH and not _YEAR.search(block.text) else ""
    for block in byline.closing:
        yield from _in_text(block, "", day_first, needs_label=True)


def _in_time_elements(block: Block, day_first: bool | None) -> Iterator[tuple[str, bool]]:
    for node in inline_elements(block, "time[datetime], relative-time[datetime]"):
        if day := parse_date(node.attributes["datetime"] or "", day_first):
            label = block.text.partition(node.text(strip=True) or "\0")[0][-_LABEL_LENGTH:]
            names = f"{node.attributes.get('class')} {node.attributes.get('itemprop')}"
            if not _SAYS_OTHER.search(label):
                yield day, bool(_SAYS_UPDATED.search(f"{label} {names}")) and "publish" not in names.lower()


def _in_text(block: Block, above: str, day_first: bool | None, needs_label: bool) -> Iterator[tuple[str, bool]]:
    start = 0
    for day, found in dates_in(block.text, day_first):
        label = block.text[start : found.start()][-_LABEL_LENGTH:] or above
        verb = _ENDS_UPDATED.match(block.text, found.end())
        start = (verb or found).end()
        is_update = bool(verb or _SAYS_UPDATED.search(label))
        is_bare = not needs_label and (not _IN_A_PHRASE.search(label) or "by" in block.text.lower().split())
        if (is_update or is_bare or _SAYS_PUBLISHED.search(label)) and not _SAYS_OTHER.search(label):
            yield day, is_update


def _marked_up(document: Document) -> list[str]:
    """The date in microdata or microformats, unless there are many, as on an index."""
    nodes = document.tree.css('[itemprop~="datePublished"], .published, .dt-published')
    if len(nodes) > 2:
        return []
    return [
        node.attrs.get("datetime") or node.attrs.get("content") or node.attrs.get("title") or node.text()
        for node in nodes
    ]


def _elsewhere(document: Document, day_first: bool | None) -> str | None:
    """A date far from the headline: one that the address bears out, or the only one that is set as a page's date."""
    in_address = next((day for day, _ in dates_in(document.url or "")), None)
    days = set()
    for block in document.blocks:
        if len(block.text) > _MAX_UNLABELLED_LENGTH or not _YEAR.search(block.text):
            continue
        is_dateline = _DATELINE.search(names_of(block.box)) is not None
        if in_address and any(day == in_address for day, _ in dates_in(block.text, day_first)):
            return in_address
        if not is_dateline and not _POSTED.search(block.text):
            continue
        found = [day for day, is_update in _in_text(block, "", day_first, not is_dateline) if not is_update]
        if found and not is_foreign(block.box):
            days.update(found)
    return days.pop() if len(days) == 1 else None


def _is_day_first(document: Document, language: str | None) -> bool | None:
    root = document.tree.root
    locale = (
        ((root.attrs.get("lang") if root else None) or document.meta.get("og:locale", "")).lower().replace("_", "-")
    )
    if language != "en":
        return None if language in (None, "zh", "ja", "ko") else True
    return {"en-us": False, "en-gb": True, "en-au": True, "en-nz": True, "en-ie": True, "en-in": True}.get(locale)
