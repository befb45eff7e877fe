"""What a paragraph says, once its clocks and counters are left out."""

import re

from topicspider.analysis.text.counters import LONGEST_LINE, without_counters
from topicspider.analysis.text.fingerprint import folded_words

_MONTH = (
    r"(?:jan(?:uary?|vier)?|feb(?:ruary?|rero)?|mar(?:ch|s|zo)?|märz|apr(?:il)?|a[bv]ril|ma[iy]o?|jun[ei]?o?|jul[iy]?o?"
    r"|aug(?:ust)?|sep(?:t|tember|tembre|tiembre)?|o[ck]t(?:ober|obre|ubre)?|nov(?:ember|embre|iembre)?"
    r"|de[cz](?:ember)?|février|juin|juillet|août|décembre|enero|agosto|diciembre)"
)
_OF_A_DATE = rf"(?:{_MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|st|nd|rd|th|[ap]\.?m"
_OF_A_DATE += r"|utc|gmt|[ecmp][sd]t|ces?t|bst|at|on|of|um|uhr|le|à|de|el|today|yesterday)\b"
_DATE = rf"(?:[\s,:]|{_OF_A_DATE})*+(?:\d(?:[\d\s,:./+年月日时分秒-]|{_OF_A_DATE}|[tz](?![a-z]))*+|(?<=day))"
_STARTS, _ENDS = r"(?:^|(?<=[|·•(\[—–])|(?<=\. ))\s*", r"\s*(?=$|[|·•)\]—–]|by |(?<=\. ))"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month)s?"
_NO_BARE_NUMBER = r"(?![\s:]*(?!(?:19|20)\d\d\b)\d{1,5}\.?\s*(?:$|[|·•)\]]))"  # "Stand 12" is a place at a fair
_LAST_UPDATED = r"last (?:updated?|modified|edited|reviewed|revised|changed?|checked)"
_LABEL = re.compile(rf"{_LAST_UPDATED}(?: on)?:?|updated:?", re.IGNORECASE)
_CLOCK = re.compile(
    # A stamp is a phrase of its own: "The law was last updated on 3 May" is a fact.
    rf"{_STARTS}(?:(?:this )?(?:page|site|article|document) (?:was )?)?"
    rf"(?:{_LAST_UPDATED}(?::? [-–—|])?|(?:last )?(?:updated?|modified|edited|reviewed|generated|refreshed)|posted"
    r"|stand|(?:zuletzt )?(?:aktualisiert|geändert)|letzte (?:änderung|aktualisierung)|(?:dernière )?mise? à jour"
    rf"|última actualización|actualizado|(?:最后|最終)?(?:更新|修改)(?:时间|日期|于|日)?){_NO_BARE_NUMBER}{_DATE}"
    rf"(?:\([a-z]{{3,4}}\)\.?)?{_ENDS}"
    rf"|^(?=.*\d:\d\d:\d\d)(?!.*(?::[03]0:00|23:59:59)){_DATE}$"  # a round time is an appointment or a deadline
    r"|(?:©|copyright) ?©? ?\d{4}(?: ?[-–] ?\d{4})?"
    rf"|{_STARTS}(?:posted |updated )?(?:just now|yesterday|(?:\d+|a) years? ago|刚刚|no comments(?: yet)?){_ENDS}"
)
_AGO = re.compile(
    rf"(?:(?:last )?(?:updated|modified|edited|posted):? )?(?:about |less than )?\b(?:\d{{1,4}} ?|an? |one |a few )"
    rf"(?:{_UNIT}|[smhdw]) ago\b|\bvor (?:\d+|einer|einem) (?:sekunde|minute|stunde|tag|woche)\w*"
    r"|\bil y a (?:\d+|une?) (?:seconde|minute|heure|jour|semaine)s?|\bhace (?:\d+|una?) (?:segundo|minuto|hora|día)s?"
    r"|\d{1,4} ?(?:秒|分钟?|小时|時間|天|日)前(?=$|\W)|\b\d{1,4} (?:секунд|минут|час|дн|день)\w* назад"
)
_EMPTY_WORDS = frozenset(["this", "page", "article", "was", "has", "been", "and"])
_PRICE = re.compile(
    r"[$€£¥₹₽₩元円]|\b(?:eur(?:os?)?|usd|dollars?|gbp|pounds?|chf|francs?|yen|yuan|kr|price|costs?)\b"
    r"|\| \d+[.,]\d\d(?: \||$)"  # a table names its currency in its head
)
_DAY = re.compile(rf"\d\.? {_MONTH}\b|\b{_MONTH}\.? \d|\d[-./]\d\d?[-./]\d|\d月")


def substance(paragraph: str) -> str:
    """Equal for paragraphs that tell a reader the same. Empty for one that is all noise."""
    line = " ".join(paragraph.lower().replace("：", ":").split())
    rest = _AGO.sub(" ", line)
    if len(line) <= LONGEST_LINE:
        rest = without_counters(_CLOCK.sub(" ", rest))
        rest = _CLOCK.sub(" ", rest)  # a stamp may have stood in one phrase with a counter
    words = folded_words(rest)
    if rest != line and all(word in _EMPTY_WORDS or not word.isalnum() for word in words):
        return ""
    return " ".join(words)


def is_stamp(label: str, value: str) -> bool:
    """Whether two paragraphs are one "Last updated" line, as in a definition list."""
    return bool(_LABEL.fullmatch(label)) and not substance(f"{label} {value}")


def names_price_or_day(paragraph: str) -> bool:
    line = paragraph.lower()
    return bool(_DAY.search(line) or (_PRICE.search(line) and any(map(str.isdigit, line))))
