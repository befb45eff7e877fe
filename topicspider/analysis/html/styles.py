"""The few rules of a page's embedded style sheets that change what its text says."""

import re
from collections import defaultdict
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_MOST_CSS = 40_000  # characters; more is a whole site's theme, and takes too long to read
_MOST_RULES = 30
_FARTHEST_ANCESTOR = 12
_HINTS = ("super", ":sub", ": sub", "line-through", "-alpha", "-latin", "-roman")
_HIDEABLE = ("td", "th", "span")  # hidden blocks are often tabs that open
_COMMENT_OR_STRING = re.compile(
    r"""/\*.*?(?:\*/|\Z)|<!--|-->|url\([^"')]*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""", re.DOTALL
)
_DECLARATION = re.compile(r"(?<![\w-])(vertical-align|text-decoration|list-style|display)(?:-type|-line)?\s*:([^;]*)")
_TELLING_VALUE = {
    "vertical-align": re.compile(r"super|sub"),
    "text-decoration": re.compile(r"line-through"),
    "list-style": re.compile(r"decimal|(?:lower|upper)-(?:alpha|latin|roman)"),
    "display": re.compile(r"none"),
}
_PLAIN_SELECTOR = re.compile(r"[\w.#-]+(?:(?: >)? [\w.#-]+){0,2}")  # no state, such as :hover
_NAME = re.compile(r"[.#][\w-]+")
_BARE_HIDEABLE = re.compile(rf"(?<![\w.#-])(?:{'|'.join(_HIDEABLE)})(?![\w.#-])")


def apply_style_sheets(tree: LexborHTMLParser) -> None:
    """Copies those rules into `style` attributes, but not where another rule may say otherwise."""
    sheets, length = [], 0
    for node in tree.tags("style"):
        sheets.append((css := node.text(), _is_always_on(node)))
        if (length := length + len(css)) > _MOST_CSS:
            return
    whole = "".join(css for css, _ in sheets)
    # What these sheets hide, a linked one may show.
    may_hide = "display" in whole and "@import" not in whole and tree.css_first('link[rel~="stylesheet" i]') is None
    if not may_hide and not any(hint in whole for hint in _HINTS):
        return
    telling: list[tuple[str, str, str]] = []
    disputed: dict[str, set[str]] = defaultdict(set)  # by property, the names for which it has another value too
    for css, is_always_on in sheets:
        for selectors, name, value, is_conditional in _declarations(css):
            found = "var(" not in value and _TELLING_VALUE[name].search(value)
            if not found:
                disputed[name].update(_NAME.findall(selectors))
                disputed[name].update(_BARE_HIDEABLE.findall(selectors) if name == "display" else ())
            elif not is_conditional and is_always_on and (may_hide or name != "display"):
                each = (" ".join(one.replace(">", " > ").split()) for one in selectors.split(","))
                telling += [(one, name, found[0]) for one in each if _is_plain(one, name)]
    # The first rule to reach an element holds, so the most specific and the latest come first.
    telling.sort(key=lambda rule: (rule[0].count("#"), rule[0].count("."), len(rule[0].split())))
    for selector, name, value in telling[::-1][:_MOST_RULES]:
        _apply(tree, selector, name, value, disputed[name])


def _is_always_on(sheet: LexborNode) -> bool:
    is_css = (sheet.attrs.get("type") or "text/css").lower() == "text/css"
    is_fallback = sheet.parent is not None and sheet.parent.tag == "noscript"
    return is_css and not is_fallback and sheet.attrs.get("media") in (None, "", "all", "screen")


def _declarations(css: str) -> Iterator[tuple[str, str, str, bool]]:
    """The selectors, the property, the value, and whether it stands in a condition such as @media."""
    opened: list[str] = []
    parts = re.split(r"([{}])", _COMMENT_OR_STRING.sub("", css))
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors = " ".join(opened[-2:])  # a nested rule is about the one around it
            opened.pop()
            declared = dict(_DECLARATION.findall(text.lower()))
            if "inline-" in declared.get("display", "") and "font-size" not in text:  # a badge that is nudged into line
                declared.pop("vertical-align", None)
            for name, value in declared.items():
                yield selectors, name, value, bool(opened)


def _is_plain(selector: str, name: str) -> bool:
    """But for lists, a rule for a bare tag is a reset, which other rules refine."""
    is_named = name == "list-style" or "." in selector or "#" in selector
    return is_named and _PLAIN_SELECTOR.fullmatch(selector) is not None


def _apply(tree: LexborHTMLParser, selector: str, name: str, value: str, disputed: set[str]) -> None:
    for node in _matching(tree, selector):
        style, classes = node.attrs.get("style") or "", node.attrs.get("class") or ""
        names = [node.tag, f"#{node.id}", *(f".{one}" for one in classes.split())]
        if name in style or not disputed.isdisjoint(names) or (name == "display" and node.tag not in _HIDEABLE):
            continue
        # Blogs strike out a link whose target is dead. Its words still belong to their sentence.
        if name != "text-decoration" or (node.tag != "a" and "link" not in classes):
            node.attrs["style"] = f"{style};{name}:{value}"


def _matching(tree: LexborHTMLParser, selector: str) -> Iterator[LexborNode]:
    """The parser's own search for "a b c" takes cubic time on a deeply nested page."""
    *outer, last = selector.replace(" > ", "> ").split()
    try:
        nodes = tree.css(last)
        steps = [({one.mem_id for one in tree.css(step.rstrip(">"))}, step[-1] == ">") for step in outer if nodes]
    except SelectolaxError:  # a browser ignores such a rule too
        return
    for node in nodes if all(fitting for fitting, _ in steps) else ():
        left, ancestor = list(steps), node.parent
        for _ in range(_FARTHEST_ANCESTOR):
            if not left or ancestor is None:
                break
            fitting, is_parent = left[-1]
            if ancestor.mem_id in fitting:
                left.pop()
            elif is_parent:
                break
            ancestor = ancestor.parent
        if not left:
            yield node
