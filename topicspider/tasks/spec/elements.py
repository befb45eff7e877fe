"""Parses a task file into elements that know their line. Entities are refused, so none is ever expanded."""

from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from topicspider.errors import UserError
from topicspider.wording.messages import Message, quoted

MAX_CHARACTERS = 5_000_000
MAX_DEPTH = 20
_SPELLINGS = {"atuotime": "autotime", "userpassword": "password", "maxpages": "max_pages"}


@dataclass
class Element:
    tag: str
    file: str
    line: int
    children: list["Element"] = field(default_factory=list)
    pieces: list[tuple[str, bool]] = field(default_factory=list)  # text, and whether it is in a CDATA section

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.pieces).strip()

    @property
    def exact_text(self) -> str:
        """The text with its spaces, but for those that only lay out the file."""
        whole = "".join(piece for piece, _ in self.pieces)
        quoted = "".join(piece for piece, in_cdata in self.pieces if in_cdata)
        if quoted and quoted.strip() == whole.strip():
            return quoted
        return whole.strip() if "\n" in whole and whole.strip() else whole

    def refuse(self, cause: str | Exception) -> NoReturn:
        raise UserError(Message("{file}, line {line}: {cause}", file=self.file, line=self.line, cause=cause))

    def expect(self, *tags: str) -> None:
        """Refuses any other child, and stray text."""
        for child in self.children:
            if child.tag not in tags:
                child.refuse(
                    Message(
                        "unknown tag <{tag}> in <{outer}>, which takes {names}",
                        tag=child.tag,
                        outer=self.tag,
                        names=", ".join(tags),
                    )
                )
        if self.text:
            self.refuse(
                Message("<{outer}> takes no text of its own, only {names}", outer=self.tag, names=", ".join(tags))
            )

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def one(self, tag: str) -> "Element | None":
        found = self.all(tag)
        if len(found) > 1:
            found[1].refuse(Message("<{outer}> has a second <{tag}>", outer=self.tag, tag=tag))
        return found[0] if found else None

    def at(self, tag: str) -> "Element":
        """The child to blame for a fault: this element, if there is none."""
        return next(iter(self.all(tag)), self)

    def listed(self, outer: str, inner: str) -> list["Element"]:
        """The items of a list such as <keys><key>."""
        lists = self.all(outer)
        for element in lists:
            element.expect(inner)
        return [item for element in lists for item in element.children]

    def leaf(self) -> "Element":
        if self.children:
            inner = self.children[0]
            inner.refuse(
                Message(
                    "unknown tag <{tag}> in <{outer}>: write HTML inside <![CDATA[ ]]>", tag=inner.tag, outer=self.tag
                )
            )
        return self

    def value(self, tag: str) -> str:
        child = self.one(tag)
        return child.leaf().text if child else ""

    def exact_value(self, tag: str) -> str:
        child = self.one(tag)
        return child.leaf().exact_text if child else ""

    def required(self, tag: str) -> str:
        return self.value(tag) or self.refuse(Message("<{outer}> has no <{tag}>", outer=self.tag, tag=tag))


def parse_elements(text: str, file: str) -> Element:
    if len(text) > MAX_CHARACTERS:
        raise UserError(
            Message("{file} is longer than {max_characters:,} characters", file=file, max_characters=MAX_CHARACTERS)
        )
    return _Builder(file).parse(text)


class _Builder:
    def __init__(self, file: str) -> None:
        self.open = [Element("", file, 1)]
        self.file = file
        self.in_cdata = False
        self.skipped_lines = 0
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = lambda tag: self.open.pop()
        self.parser.CharacterDataHandler = lambda text: self.open[-1].pieces.append((text, self.in_cdata))
        self.parser.StartCdataSectionHandler = lambda: setattr(self, "in_cdata", True)
        self.parser.EndCdataSectionHandler = lambda: setattr(self, "in_cdata", False)
        self.parser.EntityDeclHandler = self.refuse_entity
        self.parser.SkippedEntityHandler = self.refuse_entity

    def parse(self, text: str) -> Element:
        # Blank lines above the XML declaration are common, and harmless.
        body = text.lstrip()
        self.skipped_lines = text[: len(text) - len(body)].count("\n")
        try:
            self.parser.Parse(body, True)
        except expat.ExpatError as error:
            cause = quoted(expat.ErrorString(error.code))
            if "invalid token" in cause or "entity" in cause:
                cause = Message(
                    "{cause}; write & as &amp; and < as &lt;, or put the text inside <![CDATA[ ]]>", cause=cause
                )
            self.here("").refuse(Message("malformed XML: {cause}", cause=cause))
        return self.open[0].children[0]

    def here(self, tag: str) -> Element:
        return Element(tag, self.file, self.parser.CurrentLineNumber + self.skipped_lines)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = self.here(_SPELLINGS.get(tag.lower(), tag.lower()))
        if len(self.open) > MAX_DEPTH:
            element.refuse(Message("tags are nested more than {max_depth} deep", max_depth=MAX_DEPTH))
        for name in attributes:
            if not name.startswith(("xmlns", "xml:", "xsi:")):
                element.refuse(
                    Message(
                        "unknown attribute {name} of <{tag}>: write it as a tag, <{name}>...</{name}>",
                        name=name,
                        tag=tag,
                    )
                )
        self.open[-1].children.append(element)
        self.open.append(element)

    def refuse_entity(self, name: str, *details: object) -> None:
        self.here("").refuse(Message("the entity {name} is refused: entities are never expanded", name=name))
