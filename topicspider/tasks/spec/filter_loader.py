"""Reads the <filter> elements of a task file."""

import re

from cssselect import SelectorError
from lxml.etree import XPathError
from parsel import Selector

from topicspider.analysis.html.xpath_patterns import NAMESPACES
from topicspider.analysis.urls import normalise
from topicspider.tasks.spec.elements import Element
from topicspider.tasks.spec.model import FIELDS, FILE_KINDS, FORMATS, LIST, Cascade, Filter, Key, Locator, Paging
from topicspider.wording.messages import Message

_PLACES = ("start", "end", "css", "xpath")
_ID = re.compile(r"[\w-]+")
_SOURCE = re.compile(r"(?:\$\{)?([\w-]+\.[\w-]+)\}?")
_CLASS = re.compile(r"\w+(?:\.\w+)+")
_YES, _NO = ("", "true", "yes", "1", "on"), ("false", "no", "0", "off")


def read_filter(element: Element) -> Filter:
    element.expect("id", "in", "time", "row", "page", "keys", "class")
    filter_id, class_name = read_id(element), read_class(element)
    keys: dict[str, Key] = {}
    for child in element.listed("keys", "key"):
        key = _key(child, needs_locator=not class_name)
        if key.id in keys:
            child.refuse(Message("filter {filter_id} has a second key {id}", filter_id=filter_id, id=key.id))
        keys[key.id] = key
    if not keys:
        element.refuse(Message("filter {filter_id} has no <keys>", filter_id=filter_id))
    urls, source = _inputs(element)
    row = element.one("row")
    return Filter(
        filter_id,
        tuple(keys.values()),
        urls,
        source,
        limit=_count(element, "time"),
        row=_place(row) if row else None,
        paging=_paging(element.one("page")),
        class_name=class_name,
    )


def read_id(element: Element) -> str:
    name = element.required("id")
    if not _ID.fullmatch(name):
        element.at("id").refuse(Message("the id {name!r} may hold only letters, digits, _ and -", name=name))
    return name.lower()


def read_class(element: Element) -> str:
    name = element.value("class")
    if name and not _CLASS.fullmatch(name):
        element.at("class").refuse(Message("{name!r} does not name a class as module.Class", name=name))
    return name


def read_flag(element: Element, tag: str) -> bool:
    if element.one(tag) is None:
        return False
    word = element.value(tag).lower()
    if word not in _YES + _NO:
        element.at(tag).refuse(Message("<{tag}> is true or false, not {word!r}", tag=tag, word=word))
    return word in _YES


def read_address(element: Element) -> str:
    if not element.leaf().text.lower().startswith(("http://", "https://")):
        element.refuse(Message("<{tag}> needs an address that starts with http:// or https://", tag=element.tag))
    if re.match(r"\w+://[^/?#]*@", element.text):
        element.refuse(Message("an address must not hold a user name or password: use <login>"))
    try:
        return normalise(element.text)
    except ValueError:
        element.refuse(Message("the address in <{tag}> is malformed", tag=element.tag))


def _inputs(element: Element) -> tuple[tuple[str, ...], str]:
    if not element.all("in"):
        element.refuse(Message("<filter> has no <in>"))
    for child in element.all("in"):
        if source := _SOURCE.fullmatch(child.leaf().text):
            if len(element.all("in")) > 1:
                child.refuse(Message("a filter that reads another filter's key can have only one <in>"))
            return (), source[1].lower()
        if "://" not in child.text and not child.text.lower().startswith(LIST):
            child.refuse(
                Message(
                    "unknown input {text!r}: write FILTER.KEY, or an address that starts with https://", text=child.text
                )
            )
    return tuple(dict.fromkeys(_start(child) for child in element.all("in"))), ""


def _start(element: Element) -> str:
    return LIST + element.text[len(LIST) :].strip() if element.text.lower().startswith(LIST) else read_address(element)


def _key(element: Element, needs_locator: bool) -> Key:
    element.expect("id", *_PLACES, "field", "format", "default", "crop", "cascade")
    cascade = _cascade(element.one("cascade"))
    form = element.value("format").lower() or ("html" if cascade and not element.value("field") else "text")
    if cascade and (cascade.files or cascade.related) and element.value("field"):
        element.at("cascade").refuse(
            Message("a <field> is plain text, without files or links: find the content by a selector")
        )
    if form not in FORMATS:
        element.at("format").refuse(
            Message("unknown format {form!r}: choose from {names}", form=form, names=", ".join(FORMATS))
        )
    return Key(
        read_id(element),
        _locator(element) if needs_locator or _ways(element) else Locator(),
        form,
        default=element.value("default") if element.one("default") else None,
        crops=tuple(_place(crop) for crop in element.all("crop")),
        cascade=cascade,
    )


def _cascade(element: Element | None) -> Cascade | None:
    if element is None:
        return None
    element.expect(*FILE_KINDS, "page", "related")
    if not element.children:
        return Cascade(FILE_KINDS)
    related = element.one("related")
    links: Locator | None
    if related and related.children:
        links = _place(related)
    else:
        links = Locator(css="a[href]") if read_flag(element, "related") else None
    return Cascade(tuple(kind for kind in FILE_KINDS if read_flag(element, kind)), _paging(element.one("page")), links)


def _paging(element: Element | None) -> Paging | None:
    if element is None:
        return None
    element.expect("count", *_PLACES)
    count = _count(element, "count")
    if not _ways(element) and count in (None, 1):
        return None
    return Paging(_locator(element), count)


def _count(element: Element, tag: str) -> int | None:
    text = element.value(tag)
    if text in ("", "-1", "0"):
        return None
    if not text.isdecimal() or len(text) > 9:
        element.at(tag).refuse(Message("<{tag}> needs a whole number, not {text!r}", tag=tag, text=text))
    return int(text) or None


def _place(element: Element) -> Locator:
    element.expect(*_PLACES)
    return _locator(element)


def _ways(element: Element) -> int:
    markers = element.exact_value("start") or element.exact_value("end")
    return sum(bool(way) for way in (markers, element.value("css"), element.value("xpath"), element.value("field")))


def _locator(element: Element) -> Locator:
    start, end = element.exact_value("start"), element.exact_value("end")
    if _ways(element) != 1 or bool(start) != bool(end):
        ways = "<css>, <xpath> or <field>" if element.tag == "key" else "<css> or <xpath>"
        element.refuse(Message("<{tag}> needs just one of: <start> with <end>, {ways}", tag=element.tag, ways=ways))
    css = element.value("css").replace("\xa0", " ")  # pasted from a web page
    locator = Locator(start, end, css, element.value("xpath"), element.value("field").lower())
    if locator.field and locator.field not in FIELDS:
        element.at("field").refuse(
            Message("unknown field {field!r}: choose from {names}", field=locator.field, names=", ".join(FIELDS))
        )
    if locator.css or locator.xpath:
        page = Selector(text="<p></p>")
        try:
            page.css(locator.css) if locator.css else page.xpath(locator.xpath, namespaces=NAMESPACES)
        except (SelectorError, XPathError, ValueError, RecursionError):
            kind = "css" if locator.css else "xpath"
            element.at(kind).refuse(
                Message("bad {kind} selector {selector!r}", kind=kind, selector=element.value(kind))
            )
    return locator
