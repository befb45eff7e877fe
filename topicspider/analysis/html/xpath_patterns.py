"""`re:test`, `re:match` and `re:replace` for the XPath that users write. lxml's own have no time limit."""

import time
from collections.abc import Callable
from typing import Any

import regex
from lxml import etree

from topicspider.analysis.urls.patterns import compiled
from topicspider.errors import UserError
from topicspider.wording.messages import Message

SECONDS = 2.0  # of CPU time, for all the matching in one evaluation of a selector
NAMESPACES = {"re": "urn:topicspider:regular-expressions"}  # lxml lets nobody replace the functions of EXSLT's own


class BadPattern(UserError, ValueError):
    pass


def _test(context: Any, text: Any, pattern: Any, flags: Any = "") -> bool:
    return _run(context, pattern, flags, lambda one: one.search, _string(text)) is not None


def _match(context: Any, text: Any, pattern: Any, flags: Any = "") -> list[etree._Element]:
    """With the flag g, every match. Without it, the first match and then its groups."""
    if "g" in _string(flags):
        found = ["".join(one) for one in _run(context, pattern, flags, lambda one: one.findall, _string(text))]
    else:
        first = _run(context, pattern, flags, lambda one: one.search, _string(text))
        found = [first[0], *first.groups("")] if first else []
    parent = etree.Element("matches")
    for one in found:
        etree.SubElement(parent, "match").text = one
    return list(parent)


def _replace(context: Any, text: Any, pattern: Any, flags: Any, replacement: Any) -> str:
    count = 0 if "g" in _string(flags) else 1
    return str(_run(context, pattern, flags, lambda one: one.sub, _string(replacement), _string(text), count))


def _run(context: Any, pattern: Any, flags: Any, method: Callable[[regex.Pattern[str]], Any], *arguments: Any) -> Any:
    pattern, left, began = _string(pattern), context.eval_context.get("left", SECONDS), time.thread_time()
    try:
        if left <= 0:
            raise TimeoutError
        one = compiled(pattern, regex.IGNORECASE if "i" in _string(flags) else 0)
        return method(one)(*arguments, concurrent=False, timeout=left)
    except TimeoutError:
        raise BadPattern(Message("the pattern {pattern} takes too long on this page", pattern=pattern)) from None
    except regex.error as error:
        raise BadPattern(
            Message("{pattern!r} is not a regular expression: {cause}", pattern=pattern, cause=error)
        ) from None
    finally:
        context.eval_context["left"] = left - (time.thread_time() - began)


def _string(value: Any) -> str:
    """A set of nodes stands for its first."""
    if isinstance(value, list):
        value = value[0] if value else ""
    if etree.iselement(value):
        return str(value.xpath("string()")) if isinstance(value.tag, str) else value.text or ""
    return str(value)


etree.FunctionNamespace(NAMESPACES["re"]).update({"test": _test, "match": _match, "replace": _replace})
