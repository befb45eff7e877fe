"""Reads seeds as users type them: addresses, a file of addresses, or a folder of saved pages."""

import csv
import ipaddress
import re
from pathlib import Path

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.urls import host_of, normalise, route_in
from topicspider.errors import UserError
from topicspider.wording.messages import Message

SAVED_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml", ".pdf", ".docx", ".odt")

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|(?:mailto|javascript|data|tel):", re.IGNORECASE)
_HOST = r"(?:localhost|[\w-]+(?:\.[\w-]+)*\.[^\W\d_][\w-]+\.?|\d+(?:\.\d+){3}|\[[0-9a-f:]+\]|[\w-]+(?=:\d))(?::\d+)?"
_BARE_ADDRESS = re.compile(rf"{_HOST}(?:[/?#].*)?", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^/]*\.(?:txt|csv|tsv|lst|xlsx?|html?)|[.~/].*|[a-z]:\\.*", re.IGNORECASE)
# A comma may also stand inside an address, so it separates only before the start of another.
_SEPARATOR = re.compile(
    rf"\s*[，、；\n]\s*|[,;]?\s+|[,;]+(?=$|https?://|(?![\w-]+\.(?:s?html?|php|aspx?|jsp)\b){_HOST}(?:[/?,;\s]|$))",
    re.IGNORECASE,
)
_ADDRESS_WITH_COMMAS = re.compile(
    r'https?://[^\s,"]*(?:\?[^\s,"]*(?:,[\d.-]+)+|,[\w,%~+-]*(?:[/=]|\.[a-z]))[^\s,"]*(?=,|$)', re.ASCII
)
# A quoted cell may hold line breaks.
_ROW = re.compile(r'(?:(?<![^,;\t\n])"(?:[^"]|""){0,5000}+"(?![^,;\t\n])|[^\n])*+\n?')
_TITLE_ROWS = 6


def read_seeds(argument: str, with_routes: bool = False) -> list[str]:
    """Normalised URLs, each once. A folder gives its own `file:` URL, which ends in a slash."""
    argument = argument.strip()
    path = existing_path(argument)
    if path and path.is_file() and path.suffix.lower() not in SAVED_PAGE_SUFFIXES:
        seeds = _read_file(path, with_routes)
    elif path:
        seeds = [_file_url(path)]
    else:
        seeds = typed_urls(argument, with_routes)
    if not seeds:
        raise UserError(Message("there are no seeds in {value}", value=argument or Message("the argument seeds")))
    return list(dict.fromkeys(seeds))


def typed_urls(text: str, with_routes: bool = False) -> list[str]:
    """A typed list of addresses. Nothing in it is read as a path."""
    return [typed_url(part, with_routes) for part in _SEPARATOR.split(text) if part.strip(",;")]


def typed_url(text: str, with_route: bool = False) -> str:
    """An address as typed. Without a scheme it gets https, or http if it names a local server."""
    text = re.sub(r"""^["'<](.*)["'>]$""", r"\1", text.strip())
    if not _SCHEME.match(text):
        if _FILE_NAME.fullmatch(text) or not _BARE_ADDRESS.fullmatch(text):
            raise UserError(Message("{text!r} is neither a web address nor an existing file or folder", text=text))
        text = f"http://{text}" if _is_local(text) else f"https://{text}"
    if re.match(r"https?://[^/?#]*@", text, re.IGNORECASE):
        raise UserError(
            Message("an address must not hold a user name or password: use -a username=... and TOPIC_PASSWORD")
        )
    try:
        url = normalise(text)
    except ValueError:
        raise UserError(Message("{text!r} is not a valid address", text=text)) from None
    if not url.startswith(("http://", "https://")):
        raise UserError(
            Message("{text!r} is not a web address: give http://, https://, or the path of a folder", text=text)
        )
    return url + route_in(text) if with_route else url


def _is_local(address: str) -> bool:
    host = host_of(f"http://{address}")
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return "." not in host or re.match(r"[^/]*:(?!8?443\b)\d", address) is not None
    return True


def existing_path(name: str, folder: Path = Path()) -> Path | None:
    try:
        path = folder / Path(name).expanduser()
        return path if name and path.exists() else None
    except (OSError, RuntimeError, ValueError):  # a long list of addresses is no valid file name
        return None


def _file_url(path: Path) -> str:
    return normalise(path.resolve().as_uri()).rstrip("/") + "/" * path.is_dir()


def _read_file(path: Path, with_routes: bool) -> list[str]:
    seeds: list[str] = []
    lines, number = [], 1
    for row in _ROW.findall(read_text(path)):
        lines.append((number, row.replace("\n", " ").strip()))
        number += row.count("\n")
    rows = [(number, line) for number, line in lines if line.strip(',;\t" ') and not line.lstrip('"').startswith("#")]
    has_columns = False
    for position, (number, line) in enumerate(rows):
        try:
            seeds += seeds_in_row(line, path.parent, has_columns, with_routes)
        except UserError as error:
            is_heading = not seeds and position < _TITLE_ROWS and "://" not in line
            if not is_heading:
                raise UserError(
                    Message("{path}, line {number}: {cause}", path=path, number=number, cause=error)
                ) from None
            has_columns = "," in line
    return seeds


def seeds_in_row(line: str, folder: Path, has_columns: bool = False, with_routes: bool = False) -> list[str]:
    """The addresses in a row, which may have other columns. If a header says that it has, every comma separates."""
    line = re.sub(r"\s+#.*", "", line)
    if "://" not in line and (saved := existing_path(line.strip('",'), folder)):
        return [_file_url(saved)]
    cells = re.findall(r'"([^"]*)"', line) if line.startswith('"') else []
    cells = cells or [
        cell for column in re.split(r"\t|;(?![\w-]+=)", line) for cell in _split_commas(column, has_columns)
    ]
    addresses = [cell for cell in cells if _SCHEME.match(cell.strip())]
    addresses = addresses or [cell for cell in cells if _BARE_ADDRESS.fullmatch(cell.strip())]
    return [typed_url(address, with_routes) for address in addresses or [line]]


def _split_commas(column: str, has_columns: bool) -> list[str]:
    """Splits at commas, but for those that read as part of a path or a query, such as `/a,b.html` or `?at=1,2`."""
    if not has_columns and column.count("://") == 1 and (address := _ADDRESS_WITH_COMMAS.search(column)):
        return [address[0]]
    cells = next(csv.reader([column]), [])
    return [word for cell in cells for word in (cell.split() if cell.count("://") > 1 else [cell])]
