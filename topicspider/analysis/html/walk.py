"""Cuts a page into blocks of text, in one walk over its tree."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicspider.analysis.html import code, notation
from topicspider.analysis.html.blocks import (
    BLOCK_TAGS,
    CODE_MARKS,
    LINE_BREAK,
    WITHOUT_TEXT,
    Anchor,
    Attributes,
    Block,
    Box,
    Layout,
)
from topicspider.analysis.html.notation import Setting

_BLOCK, _INLINE, _MARK, _LINK, _NOTATION, _FRAME, _IMAGE, _BREAK, _SCRIPT, _NOTHING = range(10)
_ROLES = {
    **dict.fromkeys(BLOCK_TAGS, _BLOCK),
    **dict.fromkeys(WITHOUT_TEXT, _NOTHING),
    **dict.fromkeys(("span", "font", "label", "small", "time", "u", "picture"), _INLINE),
    **dict.fromkeys(CODE_MARKS | {"b", "strong", "em", "i"}, _MARK),
    **dict.fromkeys(notation.TAGS, _NOTATION),
    **dict.fromkeys(("area", "embed", "frame", "iframe", "noframes", "object"), _FRAME),
    "a": _LINK,
    "img": _IMAGE,
    "br": _BREAK,
    "script": _SCRIPT,
}
_NO_OPENER = ("none", "")
_NO_ATTRIBUTES: Attributes = {}
_INLINE_IN_TEXT = frozenset({"button", "noscript"})
_PERMALINK_SIGNS = frozenset("¶#§🔗\uf0c1")
_MENU_TAGS = frozenset({"nav", "footer", "aside", "menu"})
_MENU_ROLES = frozenset({"navigation", "menu", "menubar", "banner", "contentinfo", "complementary"})
_MENU_NAMES = frozenset({
    "nav", "navbar", "navigation", "menu", "footer", "sidebar", "breadcrumb", "breadcrumbs", "site-footer",
    "site-header", "main-menu", "main-nav", "topnav", "navheader", "navfooter",
})  # fmt: skip
_TELLING_NAMES = _MENU_NAMES | notation.CLASSES
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff \n"
_UNSEEN = re.compile("[\xad\u200b\u2060-\u2064\ufeff\ue000-\uf8ff]")  # hints for line breaks, and icon fonts' glyphs
_SPACED_SCRIPT = re.compile(r"[^\W_\u2e80-\uffef]")  # a letter or digit of a script that parts its words


def _roles_by_id() -> dict[int, tuple[str, int]]:
    """The parser's number for a tag is much quicker to get than its name. Only standard tags have a fixed one."""
    first, second = LexborHTMLParser(""), LexborHTMLParser("")
    ids = {tag: first.create_node(tag).tag_id for tag in _ROLES}
    return {ids[tag]: (tag, role) for tag, role in _ROLES.items() if ids[tag] == second.create_node(tag).tag_id}


_ROLES_BY_ID = _roles_by_id()
_TEXT_ID = LexborHTMLParser("text").css("body")[0].first_child.tag_id  # type: ignore[union-attr]


def lay_out(root: LexborNode) -> Layout:
    """Walks the tree once, without recursion. This loop is the crawler's hottest, so it is kept in one piece."""
    layout = Layout()
    blocks, boxes, pieces, anchors, images = layout.blocks, layout.boxes, layout.pieces, layout.anchors, layout.images
    box = Box(root, "html", {}, None, 0, 0)
    boxes.append(box)
    opened: list[tuple[LexborNode, Box | Anchor | Setting | None, str, Attributes]] = []
    seams: list[int] = []  # the block's empty pieces that become a space if words would run together there
    meanings: dict[str, tuple[bool, bool, bool]] = {}
    first_piece = link_chars = link_depth = 0
    in_text = False  # whether a block has begun
    opener = _NO_OPENER

    def end_block(code_text: str = "") -> None:
        nonlocal first_piece, link_chars, in_text
        if seams:
            _part_words(pieces, seams, first_piece)
        end = len(pieces)
        text = code_text or flowing_text(pieces[-1] if end == first_piece + 1 else "".join(pieces[first_piece:]))
        if "⁄" in text and not code_text:
            notation.part_fractions(pieces, first_piece)
            text = flowing_text("".join(pieces[first_piece:]))
        if text.strip(_INVISIBLE):
            span = range(first_piece, end)
            linked = link_chars if link_chars < len(text) else len(text)
            tag = "pre" if code_text else box.tag
            blocks.append(Block(text, tag, box.node, linked, box.in_menu, box, span, opener, len(images)))
        if link_depth:
            pieces.append(" ")  # parts the words of an anchor that holds several blocks
        first_piece, link_chars, in_text = len(pieces), 0, False

    def add_seam() -> None:
        seams.append(len(pieces))
        pieces.append("")

    def place(tag: str, attributes: Attributes, node: LexborNode) -> Anchor:
        return Anchor(tag, attributes, node, box.in_menu, len(blocks), len(pieces), len(pieces))

    def replace(node: LexborNode, stand_in: notation.StandIn) -> None:
        """Sets the stand-in for the element. The links inside it are still followed."""
        nonlocal in_text
        if stand_in.is_apart and in_text:
            add_seam()
        if stand_in.is_formula:
            layout.marks.append(place("math", {}, node))
            layout.marks[-1].end += 1
        if stand_in.text:
            pieces.append(stand_in.text)
            in_text = True
            if stand_in.parts_what_follows:
                add_seam()
        if node.tag == "a" or ((inner := node.first_child) and (inner.next or not inner.is_text_node)):
            anchors.extend(place("a", link.attributes, link) for link in node.css("a[href]"))

    node = root.first_child
    while True:
        if node is None:
            if not opened:
                break
            node, closed, tag, attributes = opened.pop()
            if closed is box:
                if in_text:
                    end_block()
                box.end = len(blocks)
                if box.start == box.end:
                    boxes.pop()
                box = box.parent or box
            elif closed is None:
                pass
            elif isinstance(closed, Anchor):
                closed.end = len(pieces)
                if tag == "a":
                    link_depth -= 1
                    if first_piece < closed.end == closed.start + 1 and _is_permalink(attributes, pieces[-1]):
                        link_chars -= len(pieces[-1].strip())
                        pieces[-1] = ""
            elif in_text:
                add_seam()
            node = node.next
            continue

        tag_id = node.tag_id
        if tag_id == _TEXT_ID:
            if in_text or not node.is_empty_text_node:
                text = node.text_content or ""
                if not in_text and not text.isspace():
                    in_text = True
                    opener = _opener(*opened[-1][2:]) if opened and opened[-1][1] is not box else _NO_OPENER
                if in_text:
                    pieces.append(text)
                    if link_depth:
                        link_chars += len(text.strip())
            node = node.next
            continue

        tag, role = _ROLES_BY_ID.get(tag_id) or (name := node.tag or "-comment", _ROLES.get(name, _INLINE))
        child = node.first_child
        if role == _BLOCK and in_text:
            if tag in _INLINE_IN_TEXT:
                role = _INLINE
                add_seam()
            else:
                end_block()
        if role >= _FRAME:
            if role == _BREAK:
                if _after_line_break(pieces, first_piece):
                    end_block()
                elif in_text:
                    pieces.append(LINE_BREAK)
            elif role == _IMAGE:
                if formula := notation.formula_in_image(node):
                    replace(node, formula)
                else:
                    images.append(Anchor(tag, _NO_ATTRIBUTES, node, box.in_menu, len(blocks), len(pieces), len(pieces)))
                    if in_text:
                        add_seam()
            elif role == _SCRIPT:
                if formula := notation.formula_in_script(node):
                    replace(node, formula)
            elif role == _FRAME:
                anchors.append(place(tag, node.attributes, node))
            elif in_text and tag in notation.CONTROLS:
                add_seam()
            if tag != "object":
                node = node.next
                continue
        if child is None and role <= _MARK:
            node = node.next
            continue

        attributes = node.attributes or _NO_ATTRIBUTES
        is_telling = is_menu = False
        if attributes:
            if names := attributes.get("class"):
                if (meaning := meanings.get(names)) is None:
                    meaning = meanings[names] = _meaning_of(names)
                is_menu, tells_of_block, tells_of_inline = meaning
                is_telling = tells_of_block if role == _BLOCK else tells_of_inline
            if "style" in attributes and not is_telling:
                is_telling = bool(notation.style_says(attributes["style"] or "", role == _BLOCK))
            if role != _BLOCK and ("aria-hidden" in attributes or "hidden" in attributes):
                is_telling = True
            elif role == _LINK and in_text and not is_telling:
                is_telling = notation.is_footnote_mark(node, attributes, pieces[-1][-1:])
        setting = None
        if is_telling or role == _NOTATION:
            before = _last_character(pieces, len(pieces), first_piece)
            setting = notation.setting_of(node, tag, attributes, before)
            if isinstance(setting, notation.StandIn):
                opener = opener if in_text else _opener(tag, attributes)
                replace(node, setting)
                if role == _BLOCK and in_text:
                    end_block()
                node = node.next
                continue

        if role == _MARK and tag == "code" and not in_text and box.tag in ("div", "figure") and code.is_listing(node):
            setting = Setting.CODE
        if in_text and role != _BLOCK and (last := pieces[-1][-1:]).isalnum() and notation.starts_anew(node, last):
            add_seam()
        if role == _BLOCK or setting is Setting.CODE:
            if in_text:
                end_block()
            in_menu = box.in_menu or tag in _MENU_TAGS or (tag == "header" and box.tag == "body")
            if attributes and not in_menu and tag != "body":
                in_menu = is_menu or attributes.get("role") in _MENU_ROLES or attributes.get("id") in _MENU_NAMES
            box = Box(node, tag, attributes, box, len(boxes), len(blocks), 0, in_menu)
            boxes.append(box)
            opened.append((node, box, tag, attributes))
            if setting is Setting.CODE or (tag in code.HOLDERS and code.is_code(node, tag)):
                text, link_chars = code.read_code(node, layout, in_menu)
                opener, child = _NO_OPENER, None
                end_block(text)
        elif role == _LINK and "href" in attributes:
            if in_text and (setting or (anchors and _follows_other_link(anchors[-1], attributes, len(pieces)))):
                add_seam()
            anchor = Anchor(tag, attributes, node, box.in_menu, len(blocks), len(pieces), len(pieces))
            anchors.append(anchor)
            link_depth += 1
            opened.append((node, anchor, tag, attributes))
        elif setting is Setting.APART:
            if in_text:
                add_seam()
            opened.append((node, setting, tag, attributes))
        elif role == _MARK:
            layout.marks.append(anchor := place(tag, attributes, node))
            opened.append((node, anchor, tag, attributes))
        else:
            opened.append((node, None, tag, attributes))
        node = child

    end_block()
    box.end = len(blocks)
    return layout


def flowing_text(written: str) -> str:
    if not written.isascii():
        written = _UNSEEN.sub("", written)
    if LINE_BREAK not in written:
        return " ".join(written.split())
    lines = (" ".join(line.split()) for line in written.split(LINE_BREAK))
    return "\n".join(filter(None, lines))


def _meaning_of(names: str) -> tuple[bool, bool, bool]:
    """Whether these classes make a menu, and whether they change how a block and an inline element are read."""
    telling = _TELLING_NAMES.intersection(names.split())
    if not telling:
        return False, False, False
    return bool(telling & _MENU_NAMES), bool(telling & notation.BLOCK_CLASSES), bool(telling & notation.CLASSES)


def _opener(tag: str, attributes: Attributes) -> tuple[str, str]:
    is_jump = tag == "a" and (attributes.get("href") or "").startswith("#")
    return "a#" if is_jump else tag, attributes.get("class") or ""


def _part_words(pieces: list[str], seams: list[int], first_piece: int) -> None:
    for seam in seams:
        after = "".join(pieces[seam + 1 : seam + 4])[:1]
        if _SPACED_SCRIPT.match(after) and _SPACED_SCRIPT.match(_last_character(pieces, seam, first_piece)):
            pieces[seam] = " "
    seams.clear()


def _last_character(pieces: list[str], end: int, first_piece: int) -> str:
    return "".join(pieces[max(first_piece, end - 4) : end])[-1:]


def _after_line_break(pieces: list[str], first_piece: int) -> bool:
    """Two line breaks in a row are how many pages end a paragraph."""
    last = len(pieces) - 1
    if last > first_piece and pieces[last].isspace():
        last -= 1
    return last >= first_piece and pieces[last] == LINE_BREAK


def _follows_other_link(previous: Anchor, attributes: Attributes, place: int) -> bool:
    """Links that stand back to back are parted by a style sheet, unless an editor has cut one link in two."""
    return previous.end == place and previous.attributes.get("href") != attributes["href"]


def _is_permalink(attributes: Attributes, text: str) -> bool:
    """The sign that manuals put after each heading."""
    return text.strip() in _PERMALINK_SIGNS and "#" in (attributes.get("href") or "")
