"""A topic's keywords: how users write them, and where they occur."""

import csv
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.text.matching import PhraseFinder, normalised
from topicspider.analysis.text.words import fold
from topicspider.errors import UserError
from topicspider.wording.messages import Message

MAX_KEYWORDS = 100_000
MAX_KEYWORD_LENGTH = 200
MAX_WEIGHT = 1e9

_LIST_SEPARATOR = re.compile("[,，、;；\n]")
_FILE_NAME = re.compile(r"(?i)^(\.{1,2}[/\\]|~/|/.*/|[a-z]:\\)|\.(txt|csv|tsv|lst|list|xlsx?)$")
_COMMENT = re.compile(r'^\s*#.*|^"# (?!.*",[-\d.e]*$).*|\s#(\s[^"]*)?$')
_KEYWORD_HEADINGS = {"keyword", "keywords", "key word", "key words", "关键词", "关键字", "關鍵詞", "キーワード"}
_WEIGHT_HEADINGS = {"weight", "weights", "score", "importance", "权重", "权值", "權重", "重み"}
_TOTALS = {
    *("total", "totals", "grand total", "sum", "summe", "gesamt", "ergebnis", "somme", "totale", "totaal"),
    *("合计", "总计", "小计", "汇总", "合計", "總計", "集計"),
}
_NO_TOTAL = " # a keyword"
_HEADER = "keyword,weight"
_LONGEST_LINE = 5000
_HEADER_WITHIN = 6  # rows; a title may stand above the header


@dataclass(frozen=True, slots=True)
class Keyword:
    """A word or phrase as the user spelled it. A negative weight counts against a page."""

    text: str
    weight: float = 1.0
    required: bool = False  # written +word: a page without it scores 0
    excluded: bool = False  # written -word: a page with it scores 0

    def __str__(self) -> str:
        return "+" * self.required + "-" * self.excluded + self.text


class Matcher(PhraseFinder):
    """Counts keywords in a text."""

    def __init__(self, keywords: Sequence[Keyword]) -> None:
        super().__init__([keyword.text for keyword in keywords])

    def find(self, text: str, language: str | None = None) -> dict[int, int]:
        """How often each keyword occurs, by its index."""
        return {index: len(offsets) for index, offsets in self.offsets(text, language).items()}


def read_keywords(argument: str) -> list[Keyword]:
    """The keywords of a comma-separated list, or of the file that the argument names."""
    argument = argument.strip()
    path = os.path.expanduser(argument)  # noqa: PTH111 - pathlib raises on an unknown user and on a long list
    if os.path.isfile(path) or _looks_like_a_file(argument):  # noqa: PTH113
        return parse_keyword_file(read_text(path), argument)
    return parse_keyword_list(argument)


def parse_keyword_list(text: str) -> list[Keyword]:
    """The keywords of a typed list, or of a file's text that `format_keywords` wrote. Opens no file."""
    if text.lstrip().splitlines()[:1] == [_HEADER]:
        return parse_keyword_file(text)
    entries = (entry.strip() for entry in _LIST_SEPARATOR.split(text))
    return _checked([_keyword(entry, 1.0, "keywords") for entry in entries if entry], Message("the list"))


def parse_keyword_file(text: str, name: str = "keywords") -> list[Keyword]:
    """The keywords of a file's text: one a line, with an optional weight in a second column."""
    if text.count("\n") > 3 * MAX_KEYWORDS:
        raise UserError(
            Message("{name} has too many lines: the limit is {limit:,} keywords", name=name, limit=MAX_KEYWORDS)
        )
    lines = text.splitlines()
    rows = [
        (number, _cells(line, Message("{name}, line {number}", name=name, number=number)))
        for number, line in enumerate(lines, 1)
    ]
    rows = [(number, cells) for number, cells in rows if any(cells)]
    if rows and _NO_TOTAL not in lines[rows[-1][0] - 1] and _ends_with_a_total([cells for _, cells in rows]):
        rows.pop()
    rows = rows[_titles_beside([cells for _, cells in rows]) :]
    used = {column for _, cells in rows for column, cell in enumerate(cells) if cell}
    rows = [(number, [cell for i, cell in enumerate(cells) if i in used]) for number, cells in rows]
    text_column, weight_column, has_notes = 0, 1, False
    for position, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        if columns := _header_columns(cells, is_first=position == 0):
            (text_column, weight_column), rows = columns, rows[position + 1 :]
            has_notes = sum(map(bool, cells)) > 2
            break
    keywords = []
    for number, cells in rows:
        place = Message("{name}, line {number}", name=name, number=number)
        if not has_notes and text_column == 0 and re.fullmatch(r"-?\d+,\d+", ",".join(cells[1:])):
            cells = [cells[0], ".".join(cells[1:])]  # a comma both before the weight and inside it
        by_column = dict(enumerate(cells))
        weight = _weight(by_column.get(weight_column, ""), place)
        keywords.append(_keyword(by_column.get(text_column, ""), weight, place))
    return _checked(keywords, name)


def format_keywords(keywords: Iterable[Keyword]) -> str:
    """The text of a keyword file that reads back as these keywords."""
    lines = [_HEADER]
    for keyword in keywords:
        cell = f'"{keyword}"' if re.search("[,;|#]", keyword.text) else str(keyword)
        line = cell if keyword.excluded else f"{cell},{keyword.weight:.12g}"
        lines.append(line + _NO_TOTAL * _names_a_total(keyword.text))
    return "\n".join(lines) + "\n"


def refuse_only_negative(keywords: Sequence[Keyword]) -> None:
    """Such a list can narrow a description, but is no topic by itself."""
    if keywords and not any(keyword.weight > 0 for keyword in keywords):
        raise UserError(
            Message("{name} has only negative keywords: add one that relevant pages contain", name=Message("the list"))
        )


def identity(keyword: Keyword) -> str:
    """What two spellings of one keyword have in common."""
    return normalised(keyword.text)


def _looks_like_a_file(argument: str) -> bool:
    if _LIST_SEPARATOR.search(argument):
        return False
    in_folder = "/" in argument and len(argument) < MAX_KEYWORD_LENGTH and Path(argument).parent.is_dir()
    return in_folder or bool(_FILE_NAME.search(argument))


def _cells(line: str, place: str) -> list[str]:
    if len(line) > _LONGEST_LINE:
        raise UserError(
            Message(
                "{place} is longer than {longest_line:,} characters (write one keyword a line)",
                place=place,
                longest_line=_LONGEST_LINE,
            )
        )
    line = _COMMENT.sub("", line).replace("，", ",").replace("；", ";")
    if re.fullmatch("sep=.", line):  # Excel's hint
        return []
    unquoted = re.sub('"[^"]*"', "", line)
    separator = next((mark for mark in "\t;|" if mark in unquoted.rstrip("\t ")), ",")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    is_shifted_comment = cells[:1] == [""] and next(filter(None, cells), "").startswith("# ")
    return [] if is_shifted_comment else cells


def _names_a_total(cell: str) -> bool:
    return fold(cell).rstrip(": ") in _TOTALS


def _ends_with_a_total(rows: list[list[str]]) -> bool:
    """Whether the last row says "Total" and sums a column. Otherwise Total is a keyword, as the company is."""
    *above, last = rows
    if not _names_a_total(next(filter(None, last))):
        return False
    for column, total in enumerate(map(_number, last)):
        numbers = [one for cells in above for one in map(_number, cells[column : column + 1]) if not math.isnan(one)]
        if len(numbers) > 1 and math.isclose(sum(numbers), total, rel_tol=1e-3):
            return True
    return False


def _titles_beside(rows: list[list[str]]) -> int:
    """How many rows of titles stand in the first column, above a table that leaves that column empty."""
    count = next((place for place, cells in enumerate(rows) if any(cells[1:])), 0)
    is_table = all(not cells[0] and any(map(str.isalpha, "".join(cells))) for cells in rows[count:])
    return count if is_table and count < _HEADER_WITHIN else 0


def _header_columns(cells: list[str], is_first: bool) -> tuple[int, int] | None:
    """Where the keywords and the weights stand, if this row is a header."""
    names = [fold(cell).rstrip(":") for cell in cells]
    text = next((column for column, name in enumerate(names) if name in _KEYWORD_HEADINGS), None)
    weight = next((column for column, name in enumerate(names) if name in _WEIGHT_HEADINGS), None)
    if text is not None and weight is not None:
        return text, weight
    if weight:
        return weight - 1, weight
    if text is not None and is_first and not any(character.isdigit() for character in "".join(names)):
        return text, text + 1
    return None


def _number(cell: str) -> float:
    try:
        return float(re.sub(r"(?<=\d),", ".", fold(cell)).replace("\u2212", "-"))
    except ValueError:
        return math.nan


def _weight(cell: str, place: str) -> float:
    weight = _number(cell) if cell else 1.0
    if math.isnan(weight):
        raise UserError(
            Message(
                "{place}: the weight {text!r} is not a number (write one keyword a line)", place=place, text=cell[:40]
            )
        )
    if abs(weight) > MAX_WEIGHT:
        raise UserError(
            Message(
                "{place}: the weight {cell!r} is larger than {limit:,.0f}",
                place=place,
                cell=cell[:40],
                limit=MAX_WEIGHT,
            )
        )
    return weight


def _keyword(entry: str, weight: float, place: str) -> Keyword:
    entry = " ".join(re.sub('["“”]', "", entry).split())
    sign, text = (entry[0], entry[1:]) if re.match(r"[+-][^+\-\s]", entry) else ("", entry)
    if re.search(r"[\x00-\x1f]", text):
        raise UserError(
            Message("{place}: the keyword {entry!r} has a control character", place=place, entry=entry[:40])
        )
    if not any(character.isalnum() for character in text):
        raise UserError(Message("{place}: the keyword {text!r} has no letter or digit", place=place, text=entry[:40]))
    if len(text) > MAX_KEYWORD_LENGTH:
        raise UserError(
            Message(
                "{place}: the keyword {text!r}... is longer than {limit} characters",
                place=place,
                text=text[:40],
                limit=MAX_KEYWORD_LENGTH,
            )
        )
    if sign == "-":
        return Keyword(text, -1.0, excluded=True)
    return Keyword(text, weight, required=sign == "+")


def _checked(keywords: list[Keyword], name: str) -> list[Keyword]:
    distinct: dict[str, Keyword] = {}
    for keyword in keywords:
        first = distinct.setdefault(identity(keyword), keyword)
        if (first.weight, first.required, first.excluded) != (keyword.weight, keyword.required, keyword.excluded):
            raise UserError(
                Message(
                    "{name} has the keyword {text!r} twice, with different weights or signs",
                    name=name,
                    text=keyword.text,
                )
            )
    if not distinct:
        raise UserError(Message("no keywords in {name}", name=name))
    if len(distinct) > MAX_KEYWORDS:
        raise UserError(Message("{name} has more than {limit:,} keywords", name=name, limit=MAX_KEYWORDS))
    return list(distinct.values())
