"""Turns what a page writes into the one address that a browser would fetch."""

import codecs
import re
from string import punctuation
from urllib.parse import quote

from ada_url import join_url, normalize_url

MAX_URL_LENGTH = 2083

_WEB = ("http://", "https://")
_SCHEME = re.compile(r"[\x00-\x20]*([a-zA-Z][a-zA-Z0-9+.-]*):")
_ORIGIN = re.compile(r"[a-z]+://[^/]*")
_ASSET = re.compile(
    r"[^?]*\.(?:css|m?js|png|jpe?g|gif|svg|webp|avif|bmp|ico|tiff?|woff2?|ttf|otf|eot)(?:\?|$)", re.IGNORECASE
)
_SCRIPT = re.compile(r"[^?]*\.m?js(?:\?|$)", re.IGNORECASE)
_BUILT_SCRIPT = re.compile(r"[.-](?:min|bundle|chunk)\.m?js$|/(?:_?static|assets|dist|node_modules)/", re.IGNORECASE)
# Away from a site's root, and from the usual folders and names, a link that ends so is more likely about a library.
_STYLE_SUBJECT = re.compile(
    r"(?=.*\.css$)(?!.*(?:[/_](?:css|styles?|stylesheets?|skins?|themes?|static|assets|dist)/|\.min\.css))"
    r"(?!.*/(?:\w{1,3}|style\w*|main|site|print|screen|default|custom|common)\.css$)"
    r"[a-z]+://[^/]+/(?:.+/|(?:\w+-){3})",
    re.IGNORECASE,
)
_ABOUT_A_FILE = re.compile(
    r"(?:(?:/(?:wiki|tags?|tagged|topics?|packages?|category|projects?|item|blog|posts?|articles?)"
    r"|//git(?:hub|lab)\.com/[^/]+)/[^/]+|/(?-i:[A-Z][a-z\d]+))(?<!\.min)\.js/?$"
    r"|/wiki/[^/]+$|(?<!/)/[^/.:]+:[^/]+$|/(?:blob|tree)/[^/]+/",
    re.IGNORECASE,
)
# Names that mean nothing else. Those that may also choose a page are left to `sessions`.
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    r"|phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid)(?:=|$)|spm=\w+(?:\.[\w-]+){2}"
    r"|[^=]*=\*{16,}$",  # a login's session id, starred out
    re.IGNORECASE,
)
_COLDFUSION_SESSION = re.compile(r"(?<![^&])cfid=\d+&cftoken=[^&]*(?:&|$)", re.IGNORECASE)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/)", re.IGNORECASE)
_COPY_MARK = re.compile(
    r"(?i)(?<![a-z])(?:print(?:able|er|view)?|druck(?:en|ansicht|version)?|imprim[ei]r|amp)"
    r"(?![a-z]|-(?!friendly|version|view)[a-z])"  # not a word of a headline, as in /why-print-is-back
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9_~.-]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_ROUTE = re.compile(r"^[^#]*#(!?/[^#]+)")
_VARYING = re.compile(r"[0-9a-fA-F]{8,}|\d+")


def resolve(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """The address that `href` names on the page `base`, or None if it is not on the web.

    Only a saved page may lead to another saved page. Raises ValueError for a malformed link.
    """
    if not href.isascii() and "?" in href:
        href = _encode_query(href, encoding)
    try:
        url = join_url(base, href)
    except ValueError:
        scheme = _SCHEME.match(href)
        if scheme and scheme[1].lower() not in ("http", "https"):
            return None
        raise ValueError(f"malformed link: {href[:200]!r}") from None
    if url.startswith(_WEB) or (url.startswith("file:///") and base.startswith("file:")):
        return _tidy(url)
    return None


def join(href: str, base: str) -> str:
    """The address that `href` names, with the session ids and tracking parameters that `resolve` removes."""
    return join_url(base, href).partition("#")[0]


def normalise(url: str) -> str:
    """The stored form of an absolute address. Raises ValueError if it is malformed."""
    return _tidy(normalize_url(url))


def route_in(href: str) -> str:
    """Its `#/...` or `#!/...`, by which a script picks a view. Empty if it has none."""
    route = _ROUTE.search(href)
    return f"#{quote(route[1].strip(), safe=punctuation, errors='replace')}" if route else ""


def is_asset(url: str) -> bool:
    """Whether `url` names a style sheet, a script, an image or a font."""
    path_start = url.find("/", 8)
    return _ASSET.match(url, path_start) is not None and not is_about_a_file(url)


def is_link_target(url: str, page_url: str = "") -> bool:
    """Whether a link to `url` counts. Many subjects are named like code, as in /docs/vue.js or /docs/normalize.css.

    A page whose own address ends like a file shows that its neighbours with that ending are pages too.
    """
    if not is_asset(url) or _SCRIPT.match(url) or _STYLE_SUBJECT.match(url.partition("?")[0]):
        return True
    return _folder_and_ending(url) == _folder_and_ending(page_url)


def is_built_script(url: str) -> bool:
    """Whether `url` is a script beyond doubt, so that it need not be asked for."""
    return bool(_SCRIPT.match(url) and is_asset(url) and _BUILT_SCRIPT.search(url.partition("?")[0]))


def is_about_a_file(url: str) -> bool:
    """Whether an address that ends like a file is a page all the same, such as /wiki/Node.js or /wiki/File:Moon.jpg."""
    return _ABOUT_A_FILE.search(url.partition("?")[0]) is not None


def copy_marks(url: str) -> int:
    """How many of its words suggest a print or AMP copy of another page."""
    return len(_COPY_MARK.findall(url))


def origin_of(url: str) -> str:
    """Scheme, host and port: the unit of robots.txt and of politeness."""
    origin = _ORIGIN.match(url)
    return origin[0] if origin else ""


def host_of(url: str) -> str:
    """The name or IP address alone, without port or brackets."""
    authority = origin_of(url).partition("://")[2]
    return authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]


def pattern_of(url: str) -> str:
    """What `url` shares with its siblings: numbers, ids and the values of parameters are blanked."""
    origin = origin_of(url)
    path, _, query = url[len(origin) :].partition("?")
    pattern = origin + _VARYING.sub("#", path)
    if not query:
        return pattern
    names = {_VARYING.sub("#", parameter.partition("=")[0]) for parameter in query.split("&")}
    return f"{pattern}?{'&'.join(sorted(names))}"


def _folder_and_ending(url: str) -> tuple[str, str]:
    folder, _, name = url.partition("?")[0].rpartition("/")
    return folder, name.rpartition(".")[2].lower()


def _tidy(url: str) -> str:
    address, _, query = url.partition("#")[0].partition("?")
    if "@" in address:
        address = _without_credentials(address)
    if ";" in address or "(" in address:
        address = _PATH_SESSION.sub("", address)
    if "%" in address:
        address = _ESCAPE.sub(_plain_escape, address)
    if query and not address.startswith("file:"):
        query = "&".join(part for part in query.split("&") if not _NOISE_PARAMETER.match(part))
        query, sessions = _COLDFUSION_SESSION.subn("", query)
        query = query.removesuffix("&") if sessions else query
        return f"{address}?{query}" if query else address
    return address


def _without_credentials(address: str) -> str:
    origin = origin_of(address)
    scheme, _, authority = origin.partition("://")
    return f"{scheme}://{authority.rpartition('@')[2]}{address[len(origin) :]}"


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def _encode_query(href: str, encoding: str) -> str:
    """Browsers send a query in the page's own encoding, but a path always in UTF-8."""
    if codecs.lookup(encoding).name.startswith("utf"):
        return href
    path, _, query = href.partition("?")
    encoded = _NON_ASCII.sub(lambda run: quote(run[0], encoding=encoding, errors="xmlcharrefreplace"), query)
    return f"{path}?{encoded}"


def try_resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """None for a malformed link too. Without a base, only a whole web address resolves."""
    try:
        return resolve(href, base or "about:blank", encoding)
    except ValueError:
        return None
