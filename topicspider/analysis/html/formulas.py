"""A formula as LaTeX, from whichever of its forms a page has."""

import re

from selectolax.lexbor import LexborNode

_DEEPEST = 40
_SOURCE = 'annotation[encoding*="tex" i]'
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$?(.*?)\$?\$", re.DOTALL)
_DELIMITER = re.compile(r"(?<!\\)(?:\\[)\]]|\$)")
_RESERVED = re.compile(r"[{}%$#&]")
_NO_LINE = re.compile(r"0+(?:\.0*)?[a-z%]*")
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
        drawn = node.css_first("[data-latex]")  # MathJax 4
        return drawn.attrs.get("data-latex") if drawn else None
    source = math.css_first(_SOURCE)
    written = ((source.text() if source else math.attrs.get("alttext")) or "").strip()
    return without_style(written) or mathml_as_latex(math)


def mathml_as_latex(math: LexborNode) -> str:
    return _INVISIBLE_OPERATORS.sub(" ", _from_mathml(math, 0))


def without_style(latex: str) -> str:
    wrapped = _STYLE_WRAPPER.fullmatch(latex)
    return wrapped[1] if wrapped else latex


def without_delimiters(text: str) -> str | None:
    """The LaTeX in a text that is one formula, still to be set by a script."""
    found = _DELIMITED.fullmatch(text.strip())
    latex = found and found[found.lastindex or 0]
    return None if latex is None or _DELIMITER.search(latex) else latex


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation") or tag in ("mphantom", "-comment"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > _DEEPEST:
        text = _RESERVED.sub(r"\\\g<0>", node.text(separator=" ").strip())
        return rf"\text{{ {text} }}" if tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag == "mmultiscripts":
        split = next((place for place, child in enumerate(children) if child.tag == "mprescripts"), len(parts))
        before = _scripts(parts[split + 1 :])
        return f"{before and '{}'}{before}{parts[0]}{_scripts(parts[1:split])}"
    if tag == "mfrac" and len(parts) == 2 and _NO_LINE.fullmatch(node.attrs.get("linethickness") or ""):
        return rf"{{{parts[0]} \atop {parts[1]}}}"
    if tag in _PATTERNS and len(parts) == _PATTERNS[tag].count("{"):
        groups = [f"{{{part}}}" for part in parts]
        if tag not in ("mfrac", "mroot") and parts[0].isalnum():
            groups[0] = parts[0]
        return _PATTERNS[tag].format(*groups)
    text = _JOINTS.get(tag, "\0").join(parts)
    text = re.sub(r"(?<=\d)\0+(?=\d)", " ", text).replace("\0", "")
    if tag == "mfenced":
        return f"{node.attrs.get('open', '(') or ''}{text}{node.attrs.get('close', ')') or ''}"
    if tag == "menclose" and "strike" in (node.attrs.get("notation") or ""):
        return rf"\cancel{{{text}}}"
    return rf"\sqrt{{{text}}}" if tag == "msqrt" else text


def _scripts(parts: list[str]) -> str:
    """They come in pairs, the lower one first."""
    return "".join(f"{'_^'[place % 2]}{{{part}}}" for place, part in enumerate(parts) if part)
