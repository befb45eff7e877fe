"""Turns the English reasons of format 1 into codes. It knows the old words itself, so today's are free to change."""

import json
import re
from contextlib import suppress
from importlib.resources import files
from string import Formatter
from typing import Any

from topicspider.store.db.database import Database

_COLUMNS = [("pages", "url_id", "reason"), ("hosts", "id", "parked")]
_COLUMNS += [("task_inputs", "id", "problem"), ("task_records", "id", "problem")]
_BATCH = 1000
_WHOLE, _DECIMAL, _WORD = r"\d[\d,]{0,20}", r"-?\d[\d.e+-]{0,20}", r"\S+"
_SHAPES = dict.fromkeys(("count", "levels", "limit", "minutes", "seconds", "status"), _WHOLE)
_SHAPES |= dict.fromkeys(("megabytes", "score", "threshold"), _DECIMAL)
_SHAPES |= dict.fromkeys(("address", "ending"), _WORD) | dict.fromkeys(("name", "source"), r"[\w-]+[.:]\S+")


def migrate(db: Database) -> None:
    for table, key, column in _COLUMNS:
        batch = f"SELECT {key}, {column} FROM {table} WHERE {key} > ? AND {column} IS NOT NULL ORDER BY 1 LIMIT ?"
        last = -1
        while rows := db.rows(batch, [last, _BATCH]):
            codes = {words: _coded(words) for words in {words for _, words in rows}}
            db.execute_many(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", [(codes[w], at) for at, w in rows])
            last = rows[-1][0]


def _coded(words: str) -> str:
    for code, template, pattern in _WORDINGS:
        if found := pattern.fullmatch(words):
            with suppress(ValueError):  # it only looks like a number
                params = {name: _value(name, text) for name, text in found.groupdict().items()}
                if template.format(**params) == words:
                    return _stored(code, params)
    return _stored("other", {"text": words})


def _stored(code: str, params: dict[str, Any]) -> str:
    if code == "http_redirect" and params["status"] not in (301, 302, 303, 307, 308):
        code, params["phrase"] = "http_error", ""  # a status that has no name
    if "cause" in params:
        params["cause"] = _coded(params["cause"])
    return f"{code} {json.dumps(params)}" if params else code


def _value(name: str, text: str) -> Any:
    if _SHAPES.get(name) not in (_WHOLE, _DECIMAL):
        return text
    return int(text.replace(",", "")) if re.fullmatch(_WHOLE, text) else float(text)


def _pattern(template: str) -> re.Pattern[str]:
    parts = (
        re.escape(words) + (f"(?P<{name}>{_SHAPES.get(name, '.{1,2000}')})" if name else "")
        for words, name, _, _ in Formatter().parse(template)
    )
    return re.compile("".join(parts), re.DOTALL)


_TABLE = files("topicspider.store") / "schema" / "v2" / "02_reasons.txt"
_LINES = [line.split(" ", 1) for line in _TABLE.read_text("utf-8").splitlines()[1:]]
_WORDINGS = [(code, template, _pattern(template)) for code, template in _LINES]
