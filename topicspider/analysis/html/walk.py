"""Cuts a page into blocks of text, in one walk over its tree."""

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import CODE_MARKS, HEADINGS, LINE_BREAK, PREFORMATTED, Anchor, Block, Box, Layout

_BLOCK_TAGS = HEADINGS | PREFORMATTED | {
    "address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "dialog",
    "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "html",
    "legend", "li", "main", "menu", "nav", "noscript", "ol", "p", "section", "summary", "table", "tbody", "td",
    "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_WITHOUT_TEXT = frozenset({
    "-comment", "annotation", "annotation-xml", "audio", "canvas", "datalist", "head", "input", "link", "meta",
    "noembed", "rp", "script", "select", "source", "style", "svg", "template", "textarea", "title", "video", None,
})  # fmt: skip
_EMPTY_LINKS = frozenset({"area", "frame", "iframe", "noframes"})
_MARKS = CODE_MARKS | {"b", "strong", "em", "i"}
_INLINE_IN_TEXT = frozenset({"button", "noscript"})
_PERMALINK_SIGNS = frozenset("¶#§🔗\uf0c1")
_MENU_TAGS = frozenset({"nav", "footer", "aside", "menu"})
_MENU_ROLES = frozenset({"navigation", "menu", "menubar", "banner", "contentinfo", "complementary"})
_MENU_NAMES = frozenset({
    "nav", "navbar", "navigation", "menu", "footer", "sidebar", "breadcrumb", "breadcrumbs", "site-footer",
    "site-header", "main-menu", "main-nav", "topnav", "navheader", "navfooter",
})  # fmt: skip
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff \n"


def lay_out(root: LexborNode) -> Layout:
    """Walks the tree once, without recursion. This loop is the crawler's hottest, so it is kept in one piece."""
    layout = Layout()
    blocks, boxes, pieces = layout.blocks, layout.boxes, layout.pieces
    box = Box(root, "html", {}, None, 0, 0)
    boxes.append(box)
    opened: list[tuple[LexborNode, Box | Anchor | None]] = []
    first_piece = link_chars = link_depth = pre_depth = 0
    in_text = False  # whether a block has begun
    opener: LexborNode | None = None
    hides_spans = root.css_first('span[style*="none"]') is not None  # few pages do, and asking each span is slow

    def end_block() -> None:
        nonlocal first_piece, link_chars, in_text
        written = "".join(pieces[first_piece:])
        text = _code_text(written) if pre_depth else flowing_text(written)
        if text.strip(_INVISIBLE):
            span = range(first_piece, len(pieces))
            linked = link_chars and min(link_chars, len(text))
            blocks.append(Block(text, box.tag, box.node, linked, box.in_menu, box, span, opener, layout.image_count))
        if link_depth:
            pieces.append(" ")  # parts the words of an anchor that holds several blocks
        first_piece, link_chars, in_text = len(pieces), 0, False

    node = root.first_child
    while node is not None or opened:
        if node is None:
            node, closed = opened.pop()
            if closed is box:
                if in_text:
                    end_block()
                box.end = len(blocks)
                if box.start == box.end:
                    boxes.pop()
                if box.tag in PREFORMATTED:
                    pre_depth -= 1
                box = box.parent or box
            elif closed is not None:
                closed.end = len(pieces)
                if node.tag == "a":
                    link_depth -= 1
                    if first_piece < closed.end == closed.start + 1 and _is_permalink(node, pieces[-1]):
                        link_chars -= len(pieces[-1].strip())
                        pieces[-1] = ""
            node = node.next
            continue

        tag = node.tag
        if tag == "-text":
            text = node.text_content or ""
            if not in_text:
                if text.isspace() and not pre_depth:
                    node = node.next
                    continue
                in_text = True
                opener = opened[-1][0] if opened and opened[-1][1] is not box else None
            pieces.append(text)
            if link_depth:
                link_chars += len(text.strip())
        elif tag in _BLOCK_TAGS and not pre_depth and (tag not in _INLINE_IN_TEXT or not in_text):
            if in_text:
                end_block()
            child = node.first_child
            if child is None:
                node = node.next
                continue
            attributes = node.attributes
            in_menu = box.in_menu or _is_menu(tag, attributes, box)
            box = Box(node, tag, attributes, box, len(boxes), len(blocks), 0, in_menu)
            boxes.append(box)
            if tag in PREFORMATTED:
                pre_depth += 1
            opened.append((node, box))
            node = child
            continue
        elif tag == "br":
            if not pre_depth and _after_line_break(pieces, first_piece):
                end_block()
            elif pre_depth or in_text:
                pieces.append(LINE_BREAK)
                in_text = True
        elif tag == "img":
            layout.image_count += 1
        elif tag in _EMPTY_LINKS:
            layout.anchors.append(Anchor(node, box.in_menu, len(blocks), len(pieces), len(pieces)))
        elif tag not in _WITHOUT_TEXT:
            child, anchor = node.first_child, None
            if tag == "span" and (child is None or (hides_spans and _is_hidden_remark(node, child))):
                node = node.next
                continue
            if tag == "a" and "href" in node.attrs:
                if in_text and layout.anchors and _touches(layout.anchors[-1], pieces):
                    pieces.append(" ")
                anchor = Anchor(node, box.in_menu, len(blocks), len(pieces), len(pieces))
                layout.anchors.append(anchor)
                link_depth += 1
            elif tag in _MARKS:
                anchor = Anchor(node, box.in_menu, len(blocks), len(pieces), len(pieces))
                layout.marks.append(anchor)
            elif pre_depth and tag == "div" and in_text and not pieces[-1].endswith(("\n", "\0")):
                pieces.append(LINE_BREAK)  # highlighters give each line of code a div
            opened.append((node, anchor))
            node = child
            continue
        node = node.next

    end_block()
    box.end = len(blocks)
    return layout


def flowing_text(written: str) -> str:
    if LINE_BREAK not in written:
        return " ".join(written.split())
    lines = (" ".join(line.split()) for line in written.split(LINE_BREAK))
    return "\n".join(filter(None, lines))


def _code_text(written: str) -> str:
    return written.replace(LINE_BREAK, "\n").replace("\xa0", " ").rstrip().lstrip("\n")


def _after_line_break(pieces: list[str], first_piece: int) -> bool:
    """Two line breaks in a row are how many pages end a paragraph."""
    last = len(pieces) - 1
    if last > first_piece and pieces[last].isspace():
        last -= 1
    return last >= first_piece and pieces[last] == LINE_BREAK


def _is_permalink(anchor: LexborNode, text: str) -> bool:
    """The sign that manuals put after each heading."""
    return text.strip() in _PERMALINK_SIGNS and "#" in (anchor.attrs.get("href") or "")


def _touches(previous: Anchor, pieces: list[str]) -> bool:
    """Links that stand back to back are parted by a style sheet, and would run into one word."""
    last = pieces[-1][-1:]
    return previous.end == len(pieces) and last.isascii() and last.isalnum()


def _is_hidden_remark(span: LexborNode, text: LexborNode) -> bool:
    """Bare text that is styled out of a sentence, as some forums do to spoil copies."""
    style = span.attrs.get("style") if text.is_text_node else None
    return style is not None and "display:none" in style.replace(" ", "") and text.next is None


def _is_menu(tag: str, attributes: dict[str, str | None], parent: Box) -> bool:
    if tag in _MENU_TAGS or (tag == "header" and parent.tag == "body"):
        return True
    if not attributes or tag == "body":
        return False
    if attributes.get("role") in _MENU_ROLES or attributes.get("id") in _MENU_NAMES:
        return True
    return not _MENU_NAMES.isdisjoint((attributes.get("class") or "").split())
