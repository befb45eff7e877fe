"""What a page's wording and markup suggest about it being a notice in place of the page that was asked for.

That is never proof: a wall shows itself by giving one answer for several addresses.
"""

import re
from urllib.parse import unquote

from topicspider.analysis.text.counters import without_counters
from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.signs import signs_in

MAX_NOTICE_LENGTH = 3000

# By the code of the reason. Each must be a whole part of the title, so "How to fix a 404" is none.
_TITLES = {
    "browser_check": r"just a moment|one moment,? please|checking your browser.*|attention required|security check"
    r"|are you (?:a )?(?:robot|human)|(?:please )?verify (?:that )?you are (?:a )?human"
    r"|access denied|human verification"
    r"|pardon our interruption|making sure you.re not a bot|ddos-guard|请稍候|安全验证|人机验证|访问验证",
    "maintenance": r"(?:(?:the )?(?:web)?site |we(?:.re| are) )?(?:is )?(?:under|down for|undergoing) maintenance"
    r"|maintenance mode|we.ll be (?:right )?back(?: soon| shortly)?|(?:service |site )?temporarily unavailable"
    r"|wartungsarbeiten|site en maintenance|sitio en mantenimiento|(?:网站|系统)(?:正在)?维护中|メンテナンス中",
    "consent_page": r"we (?:value|respect|care about) your privacy|before you continue.*|cookie consent|privacy gate",
    "asks_for_login": r"(?:please )?(?:log|sign) ?-?in(?: required| to continue)?|anmelden|connexion|(?:请|用户)?登录",
    "soft_404": r"(?:error |oops\W+)?404(?: error)?|(?:404 )?(?:(?:page|file|article) )?not found(?: \(?404)?"
    r"|(?:oops\W+)?(?:that|this) page (?:can.t be found|does ?n.t exist)|seite nicht gefunden"
    r"|page (?:introuvable|non trouvée)"
    r"|página no encontrada|страница не найдена|页面(?:不存在|未找到)|找不到(?:页面|网页)|ページが見つかりません",
}
_TITLE = re.compile("|".join(rf"\W*(?P<{kind}>{wording})\W*" for kind, wording in _TITLES.items()))
_TITLE_PARTS = re.compile(r"\s[-–—·]\s|\s?[|:_｜]\s?")
_EXCUSE = re.compile(
    r"maintenance|unavailable|(?:try|come back) (?:again|later)|back (?:soon|shortly)|went wrong|error"
    r"|not (?:be )?found|已被?删除|メンテナンス"
    r"|does ?n[o'’]t exist|(?:page|article|post|content) (?:\w+ ){1,3}(?:removed|deleted|available|exists)"
    r"|too many requests|access denied|forbidden|blocked|captcha|enable (?:javascript|cookies)|\b(?:log|sign) ?in\b"
    r"|subscribers?|wartung|fehler|nicht gefunden|erreur|introuvable|mantenimiento|维护|不存在|登录"
)
_CALLED_OFF = re.compile(
    r"cancell?ed|called off|postponed|rescheduled|sold out|withdrawn|discontinued|has (?:ended|closed|been filled)"
    r"|abgesagt|verschoben|fällt aus|annul[él]|reporté|cancelad|aplazad|отмен|取消|延期|中止"
)
_TELLING_WORD = re.compile(r"[^\W\d\u3040-\u9fff]{4,}|[\u3040-\u9fff]{2}")
_CHALLENGE = re.compile(rb"g-recaptcha|h-captcha|cf-turnstile|challenge-platform|captcha-delivery|px-captcha|anubis")
_PASSWORD_FIELD = re.compile(rb"""type\s*=\s*["']?password""", re.IGNORECASE)
# Each begins with plain letters and is sought by itself, which is several times as fast as one pattern for all.
_MENTIONS_OF_LOGIN = [
    re.compile(mention)
    for mention in (
        *(r"""type\s*=\s*["']?password""", r"log(?<!\wlog)[ _-]?in\b", r"sign(?<!\wsign)[ _-]?in\b", "members.only"),
        *("isaccessibleforfree", "paywall", "subscribers", "anmelden", "connexion", "iniciar sesión"),
        *("登录", "ログイン"),
    )
]
_LONG_ID = re.compile(r"\b[0-9a-f-]{16,}\b|\d\d?:\d\d:\d\d")
_ANY_ID = re.compile(r"\S*\d\S*")


def notice_kind(url: str, title: str | None, text: str, source: bytes) -> str | None:
    if len(text) > MAX_NOTICE_LENGTH or not title:
        return None
    found = next(filter(None, map(_TITLE.fullmatch, _TITLE_PARTS.split(title[:200].lower()))), None)
    kind = found.lastgroup if found else None
    return None if kind == "asks_for_login" and (signs_in(url) or not _PASSWORD_FIELD.search(source)) else kind


def is_rewrite(old_title: str | None, old_text: str, title: str | None, text: str) -> bool:
    """Whether a page that has become short still speaks of its subject, and is no excuse for its absence."""
    said = f"{title or ''}\n{text}".lower()
    if _CALLED_OFF.search(said):
        return True
    if any(found[0] not in (old_title or "").lower() for found in _EXCUSE.finditer(said)):
        return False
    words, old_words = (set(_TELLING_WORD.findall(one)) for one in (said, f"{old_title}\n{old_text}".lower()))
    return bool(title and title == old_title) or 2 * len(words & old_words) >= max(len(words), 2)


def has_challenge(source: bytes) -> bool:
    return _CHALLENGE.search(source) is not None


def may_be_teaser(html: str) -> bool:
    """Whether a reader who has signed in might get more of this page."""
    html = html.lower()
    return any(mention.search(html) for mention in _MENTIONS_OF_LOGIN)


def gist(url: str, title: str | None, text: str, is_notice: bool) -> str:
    """What a short page says, without what a wall changes for each request: the address, the time and an id."""
    said, path = f"{title or ''}\n{text}".lower(), url[len(origin_of(url)) :].lower()
    for echo in (url.lower(), path, unquote(path)) if len(path) > 1 else ():
        said = said.replace(echo, "")
    return (_ANY_ID if is_notice else _LONG_ID).sub("", "\n".join(map(without_counters, said.split("\n"))))
