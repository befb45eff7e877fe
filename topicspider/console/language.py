"""English and Chinese. The English text is the key into `translations/zh.json`."""

import json
import re
from functools import cache
from importlib.resources import files

from flask import Flask, redirect, request
from werkzeug import Response

from topicspider.console.addresses import came_from

LANGUAGES = ("en", "zh")
_COOKIE = "topicspider-language"
_LONGEST_KNOWN = 600
_A_YEAR = 365 * 86400


def install(app: Flask) -> None:
    app.jinja_env.globals.update(_=_, language=language)
    app.jinja_env.filters["said"] = said
    app.add_url_rule("/language/<any(en, zh):code>", "language", _choose)


def language() -> str:
    wishes = [request.cookies.get(_COOKIE), *(tag.lower()[:2] for tag in request.accept_languages.values())]
    return next((code for code in wishes if code in LANGUAGES), "en")


def _(text: str, **values: object) -> str:
    """`text` may be "singular|plural", which the value `n` chooses from."""
    forms = (catalogue("zh").get(text, text) if language() == "zh" else text).split("|")
    shown = {name: f"{value:,}" if isinstance(value, int) else value for name, value in values.items()}
    return forms[0 if values.get("n") == 1 else -1].format(**shown)


def said(message: object) -> str:
    """One of the engine's English messages as a sentence, in the reader's language if its wording is known."""
    text = str(message or "").removeprefix("error: ")
    for pattern, wording in _wordings(language()):
        if len(text) < _LONGEST_KNOWN and (found := pattern.fullmatch(text.rstrip("."))):
            parts = {name: said(part) if name == "cause" else part for name, part in found.groupdict().items()}
            return wording.format(**parts)
    starts_with_word = re.match(r"[a-z]+[ ,]", text)  # not robots.txt, nor an address
    return text[0].upper() + text[1:] if starts_with_word else text


@cache
def catalogue(name: str) -> dict[str, str]:
    return json.loads((files("topicspider.console") / "translations" / f"{name}.json").read_text("utf-8"))


@cache
def _wordings(code: str) -> list[tuple[re.Pattern[str], str]]:
    """English has some too, for messages that speak of the command line."""
    return [
        (re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(english)), re.IGNORECASE), wording)
        for english, wording in catalogue(f"{code}-engine").items()
    ]


def _choose(code: str) -> Response:
    response = redirect(came_from())
    response.set_cookie(_COOKIE, code, max_age=_A_YEAR, samesite="Lax")
    return response
