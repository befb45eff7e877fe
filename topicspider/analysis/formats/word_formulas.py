"""Sets a Word document's formulas as LaTeX in its text, as mammoth would drop them."""

from zipfile import ZipFile

from lxml import etree

from topicspider.analysis.formats.office_namespaces import MATH, WORD

_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_OPENERS = {"sup": "^", "sub": "_", "num": r"\frac", "den": ""}
_JOINTS = {"m": r" \\ ", "eqArr": r" \\ ", "mr": " & ", "func": " "}


def with_formulas_as_text(archive: ZipFile) -> dict[str, bytes]:
    """The parts that have a formula, by name."""
    parts = {name: archive.read(name) for name in _PARTS if name in archive.namelist()}
    return {name: _rewritten(xml) for name, xml in parts.items() if b"oMath>" in xml}


def _rewritten(xml: bytes) -> bytes:
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    for formula in list(root.iter(f"{MATH}oMath")):
        latex = _latex(formula).strip()
        formula.clear()
        formula.tag = f"{WORD}r"
        etree.SubElement(etree.SubElement(formula, f"{WORD}rPr"), f"{WORD}rStyle").set(f"{WORD}val", "Formula")
        etree.SubElement(formula, f"{WORD}t").text = latex and f"${latex}$"
    etree.strip_tags(root, f"{MATH}oMathPara")
    return etree.tostring(root)


def _latex(element: etree._Element) -> str:
    name = etree.QName(element).localname
    if name == "t":
        return element.text or ""
    if name == "del":
        return ""
    parts = [_latex(child) for child in element.iterchildren("{*}*") if not str(child.tag).endswith("Pr")]
    text = _JOINTS.get(name, "").join(parts)

    def setting(key: str, default: str) -> str:
        found = element.find(f"{MATH}{name}Pr/{MATH}{key}")
        return default if found is None else found.get(f"{MATH}val", default)

    if name in _OPENERS:
        return text and f"{_OPENERS[name]}{{{text}}}"
    if name == "f" and setting("type", "") == "noBar":
        return "{" + r" \atop ".join(parts).removeprefix(r"\frac") + "}"
    if name == "d":
        return setting("begChr", "(") + setting("sepChr", "|").join(parts) + setting("endChr", ")")
    if name == "rad" and parts:
        degree = "".join(parts[:-1])
        return rf"\sqrt{degree and f'[{degree}]'}{{{parts[-1]}}}"
    if name in ("limLow", "limUpp") and len(parts) == 2:
        return f"{parts[0]}{'_' if name == 'limLow' else '^'}{{{parts[1]}}}"
    if name in ("acc", "bar"):
        return text + setting("chr", "\u0302" if name == "acc" else "\u0305")
    return setting("chr", "∫") + text if name == "nary" else text
