"""The reader's language, English or Chinese, and the words of the current request in it."""

from flask import Flask, redirect, request
from werkzeug import Response

from topicspider.console.context import came_from
from topicspider.wording.catalogues import catalogue, translate
from topicspider.wording.messages import Message, capitalised, words_of

_WORDINGS = {"en": "en@console", "zh": "zh"}
_COOKIE = "topicspider-language"
_A_YEAR = 365 * 86400


def install(app: Flask) -> None:
    app.jinja_env.globals.update(_=_, ngettext=ngettext, language=language)
    app.jinja_env.filters["said"] = said
    app.jinja_env.finalize = _translated
    app.add_url_rule("/language/<any(en, zh):code>", "language", _choose)


def language() -> str:
    wishes = [request.cookies.get(_COOKIE), *(tag.lower()[:2] for tag in request.accept_languages.values())]
    return next((code for code in wishes if code in _WORDINGS), "en")


def _(text: str, **values: object) -> str:
    return _filled(catalogue(language()).gettext(text), values)


def ngettext(singular: str, plural: str, *, n: int, **values: object) -> str:
    return _filled(catalogue(language()).ngettext(singular, plural, n), values | {"n": n})


def said(message: object) -> str:
    """A message or an error as a sentence in the reader's language."""
    return capitalised(translate(words_of(message or ""), _WORDINGS[language()]))


def _filled(template: str, values: dict[str, object]) -> str:
    shown = {name: f"{one:,}" if isinstance(one, int) else _translated(one) for name, one in values.items()}
    return template.format(**shown)


def _translated(value: object) -> object:
    return translate(value, _WORDINGS[language()]) if isinstance(value, Message) else value


def _choose(code: str) -> Response:
    response = redirect(came_from())
    response.set_cookie(_COOKIE, code, max_age=_A_YEAR, samesite="Lax")
    return response
