"""Pages that only stand for something else: soft redirects, shells that scripts fill, and copies."""

import re
from itertools import filterfalse, islice
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.document import Block, Document
from topicspider.analysis.urls import try_resolve

# Text is measured in UTF-8 bytes, by which a Chinese and an English sentence weigh about the same.
MAX_STUB_TEXT = 150
MAX_NOTICE_TEXT = 600  # for a stub that says that it is one
MAX_SHELL_TEXT = 200
MAX_NOSCRIPT_NOTICE = 1000  # more is the content itself, as forums offer it to crawlers
MAX_DELAY_SECONDS = 30  # a longer wait is a session's time-out or a slide show
MAX_SCRIPT_LENGTH = 3000

_REFRESH = re.compile(r"\s*(?:([\d.]+)(?:\s*[;,]|\s)|(?=url))\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_NOTICE = re.compile(
    r"redirect|\b(?:has|have|has been|we've|page|site) moved|new (?:address|location)|forwarded"
    r"|跳转|跳轉|重定向|转向|迁移|新网址",
    re.IGNORECASE,
)
_ABOUT_LEAVING = re.compile(
    r"\bclick|\bwait\b|\bloading|one moment|automati|\b(?:taken|sent|transferred) to|\bin \d+ sec"
    r"|weiter(?:ge)?leit|umgeleitet|redirig|перенаправ|稍[候等]|点击|自[动動]|移動します",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?…]\s|[。！？\n]")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|\w+")
_TIMER = re.compile(r"setTimeout\b.*,\s*[1-9]\d{3,}\s*\)", re.DOTALL)  # of a second or more
_STRING = r"""(?P<quote>["'`])(?P<literal>[^"'`\n]+)(?P=quote)"""
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*'|`[^`]*`)|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_LEAVES = re.compile(
    r"(?<![\w.$])(?<!var )(?<!let )(?<!const )(?:(?:window|document|self|top|parent)\.)*"
    r"location(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*"
    rf"(?:{_STRING}|(?P<variable>[A-Za-z_]\w*))"
    r"""(?:\s*\+\s*(?:\w+\.)?location\.(?:search|hash))*[ \t]*(?:[;,)}"'\r\n]|$)"""
)
_DEPENDS = re.compile(r"\b(?:if|case|catch)\b|&&|\|\||\s\?\s|click|submit|\.then\b")
_FUNCTION = re.compile(r"function\s+(\w+)|(?:var|let|const)\s+(\w+)\s*=\s*(?:function|\([^()]*\)\s*=>)")
_SCRIPT_TYPE = re.compile(r"$|module|.*(?:java|ecma)script", re.IGNORECASE)
_COUNTER = re.compile(r"google-?analytics|googletagmanager|gtag\(|hm\.baidu|cnzz|matomo|plausible|cloudflareinsights")
_WRITES = re.compile(
    r"document\.write|innerHTML|innerText|textContent|\.append|\.html\(|render|mount|\bimport\b|location"
)
_WAITING = re.compile(r"(?:loading|please wait|(?:正在)?加[载載]中?|\W)+", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d]{2,12}(?: [^\W\d]{2,12})?")
_HOME = re.compile(r"/?(?:(?:index|default|home)\.\w+)?")


def redirect_target(document: Document, refresh_header: str | None) -> str | None:
    """Where the page sends its reader at once, unless it has content of its own."""
    text = _own_text(document, MAX_NOTICE_TEXT)
    if text is None or (len(text.encode()) > MAX_STUB_TEXT and not _NOTICE.search(f"{document.title} {text}")):
        return None
    target, is_delayed = _departure(document, refresh_header)
    is_to_be_read = is_delayed and len(text.encode()) <= MAX_STUB_TEXT and _states_something(document, text)
    return None if is_to_be_read else target


def onward_target(document: Document, refresh_header: str | None) -> str | None:
    """Where a short page sends its reader, be it a stub or not."""
    return None if _own_text(document, MAX_STUB_TEXT) is None else _departure(document, refresh_header)[0]


def _departure(document: Document, refresh_header: str | None) -> tuple[str | None, bool]:
    """Where the page leads by itself, and whether it leaves time to read it."""
    refresh = next(filter(_refresh_address, (refresh_header, document.meta.get("refresh"))), None)
    href = _refresh_address(refresh) or _script_address(document)
    target = try_resolve(href, document.base_url, document.encoding) if href else None
    if target in (None, document.url):
        return None, False
    if refresh:
        return target, re.match(r"\s*0*[1-9]", refresh) is not None
    return target, any(_TIMER.search(node.text()[:MAX_SCRIPT_LENGTH]) for node in _scripts(document))


def _states_something(document: Document, text: str) -> bool:
    """Whether it has a sentence that is neither a link nor about being sent on."""
    blocks = (block.text for block in document.blocks if block.text in text and not _is_furniture(block))
    return any(
        len(_WORD.findall(sentence)) >= 3 and not _NOTICE.search(sentence) and not _ABOUT_LEAVING.search(sentence)
        for sentence in _SENTENCE_END.split("\n".join(blocks))
    )


def needs_scripts(document: Document) -> bool:
    """Whether the page is empty as it stands, and has a script that could fill it."""
    text = _own_text(document, MAX_SHELL_TEXT)
    if text is None or document.tree.css_first("frameset") is not None:
        return False
    if sum(len(block.text) for block in document.blocks if _inside(block.node, "noscript")) > MAX_NOSCRIPT_NOTICE:
        return False
    for script in _scripts(document):
        address = script.attributes.get("src")
        code = address or script.text()
        if not _COUNTER.search(code) and (address or not text or _WRITES.search(code)):
            return True
    return False


def is_empty_shell(document: Document, chosen: list[int]) -> bool:
    """Whether these blocks are only the menus and notices around the place that scripts will fill."""
    blocks = (document.blocks[index] for index in chosen)
    own = [block.text for block in islice(filterfalse(_is_furniture, blocks), 2)]
    return (not own or _only_names_the_site(document, own)) and needs_scripts(document)


def _only_names_the_site(document: Document, texts: list[str]) -> bool:
    """A logo's word or two, beside the empty element in which a framework starts."""
    if len(texts) > 1 or not _NAME.fullmatch(texts[0]):
        return False
    return any(not node.text(strip=True) for node in document.tree.css("#root, #app, #__next, #__nuxt, app-root"))


def _is_furniture(block: Block) -> bool:
    if block.in_menu or block.link_chars >= len(block.text) - block.text.count(" ") - block.text.count("|"):
        return True
    return _inside(block.node, "noscript") or _WAITING.fullmatch(block.text) is not None


def canonical_url(document: Document) -> str | None:
    """The address that the page calls its own, unless the claim is one of the usual mistakes."""
    if "#" in (document.url or ""):  # all routes share one head
        return None
    links = [node for node, rel in document.relations if "canonical" in rel.split()]
    hrefs = {(link.attributes.get("href") or "").strip() for link in links if not _inside(link, "article", "main")}
    claims = {try_resolve(href, document.base_url, document.encoding) for href in hrefs if href}
    claim = claims.pop() if len(claims) == 1 else None
    if claim and document.url and _is_home(claim) and not _HOME.fullmatch(urlsplit(document.url).path):
        return None  # a template that names the front page on every page
    return claim


def _is_home(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and _HOME.fullmatch(parts.path) is not None


def _own_text(document: Document, limit: int) -> str | None:
    """The text outside menus and <noscript>, or None if there is more of it than `limit`."""
    texts, size = [], 0
    for block in document.blocks[: document.embedded.start] if document.embedded else document.blocks:
        if not block.in_menu and not _inside(block.node, "noscript"):
            texts.append(block.text)
            size += len(block.text.encode())
            if size > limit:
                return None
    return " ".join(texts)


def _inside(node: LexborNode | None, *tags: str) -> bool:
    for _ in range(12):
        if node is None or node.tag in tags:
            return node is not None
        node = node.parent
    return False


def _refresh_address(value: str | None) -> str | None:
    refresh = _REFRESH.match(value or "")
    if refresh is None or float((refresh[1] or "").partition(".")[0] or 0) > MAX_DELAY_SECONDS:
        return None
    address = refresh[2].strip()
    return address[1:].partition(address[0])[0] if address.startswith(("'", '"')) else address


def _scripts(document: Document) -> list[LexborNode]:
    return [node for node in document.scripts if _SCRIPT_TYPE.match(node.attributes.get("type") or "")]


def _script_address(document: Document) -> str | None:
    """The address that an inline script goes to unasked and on no condition."""
    if document.tree.css_first("frameset, input[type=password]") is not None:
        return None
    body = document.tree.body
    on_load = "" if body is None else body.attributes.get("onload") or ""
    for source in [*(node.text() for node in _scripts(document)), on_load]:
        if len(source) > MAX_SCRIPT_LENGTH:
            continue
        code = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", source)
        leaves = _LEAVES.search(code)
        if leaves and not _DEPENDS.search(code, 0, leaves.start()) and _is_called(code, leaves.start(), on_load):
            return _literal(code, leaves)
    return None


def _is_called(code: str, place: int, on_load: str) -> bool:
    """False if `place` lies in a function that nothing runs while the page loads."""
    for function in _FUNCTION.finditer(code, 0, place):
        between = code[function.end() : place]
        is_open = between.count("{") > between.count("}") or ("=>" in function[0] and not between.strip())
        uses = re.findall(rf"\b{function[1] or function[2]}\b", f"{code} {on_load}")
        if is_open and (len(uses) < 2 or _DEPENDS.search(code, place)):
            return False
    return True


def _literal(code: str, leaves: re.Match[str]) -> str | None:
    found = leaves if leaves["literal"] else re.search(rf"\b{leaves['variable']}\s*=\s*{_STRING}\s*[;\n]", code)
    if found is None or "${" in found["literal"]:
        return None
    return found["literal"].replace("\\/", "/").replace("\\u0026", "&")
