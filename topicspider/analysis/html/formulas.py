"""A formula as LaTeX, from whichever of its forms a page has."""

import re

from selectolax.lexbor import LexborNode

_DEEPEST = 40
_SOURCE = 'annotation[encoding*="tex" i]'
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$?(.*?)\$?\$", re.DOTALL)
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")
_PATTERNS = {
    "msup": "{0}^{1}", "mover": "{0}^{1}", "msub": "{0}_{1}", "munder": "{0}_{1}", "msubsup": "{0}_{1}^{2}",
    "munderover": "{0}_{1}^{2}", "mfrac": r"\frac{0}{1}", "mroot": r"\sqrt[{1}]{0}",
}  # fmt: skip
_JOINTS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}


def latex_in(node: LexborNode) -> str | None:
    """The formula in an element that holds it as MathML, often beside a second copy for the eye."""
    math = node if node.tag == "math" else node.css_first("math")
    if math is None:
        return None
    source = math.css_first(_SOURCE)
    written = ((source.text() if source else math.attrs.get("alttext")) or "").strip()
    if wrapped := _STYLE_WRAPPER.fullmatch(written):
        return wrapped[1]
    return written or _INVISIBLE_OPERATORS.sub("", _from_mathml(math, 0))


def without_delimiters(text: str) -> str | None:
    """The LaTeX in a text that is one formula, still to be set by a script."""
    found = _DELIMITED.fullmatch(text.strip())
    return found and found[found.lastindex or 0]


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation") or tag in ("mphantom", "-comment"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > _DEEPEST:
        text = node.text(separator=" ").strip()
        return rf"\text{{ {text} }}" if tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag in _PATTERNS and len(parts) == _PATTERNS[tag].count("{"):
        groups = [f"{{{part}}}" for part in parts]
        if tag not in ("mfrac", "mroot") and parts[0].isalnum():
            groups[0] = parts[0]
        return _PATTERNS[tag].format(*groups)
    text = _JOINTS.get(tag, "\0").join(parts)
    text = re.sub(r"(?<=\d)\0+(?=\d)", " ", text).replace("\0", "")
    if tag == "mfenced":
        return f"{node.attrs.get('open', '(') or ''}{text}{node.attrs.get('close', ')') or ''}"
    return rf"\sqrt{{{text}}}" if tag == "msqrt" else text
