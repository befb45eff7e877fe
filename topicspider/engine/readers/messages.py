"""What goes through the pipes: MessagePack, never a pickle."""

from operator import attrgetter
from typing import Any

import msgpack

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.html.links import Link
from topicspider.analysis.priority.cues import Cue
from topicspider.analysis.reading import Content, Outline, Reading
from topicspider.analysis.relevance.scoring import Relevance
from topicspider.analysis.text.fingerprint import Fingerprint

LENGTH_BYTES = 4

_link_values, _body_values, _fingerprint_values, _relevance_values = (
    attrgetter(*kind.__match_args__) for kind in (Link, Body, Fingerprint, Relevance)
)


def framed(message: Any) -> bytes:
    packed = msgpack.packb(message, unicode_errors="surrogatepass")
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def unpacked(packed: bytes) -> Any:
    return msgpack.unpackb(packed, unicode_errors="surrogatepass")


def results_of(reading: Reading) -> list[Any]:
    cues = [(_link_values(link), *rest) for link, *rest in reading.cues.values()]
    body, *fields = reading.content
    relevance = reading.relevance and _relevance_values(reading.relevance)
    return [reading.outline, cues, _body_values(body), fields, _fingerprint_values(reading.fingerprint), relevance]


def fill(reading: Reading, results: list[Any]) -> None:
    outline, cues, body, fields, fingerprint, relevance = results
    reading.outline = Outline(*outline)
    reading.cues = {link[0]: Cue(Link(*link), *rest) for link, *rest in cues}
    reading.content = Content(Body(*body), *fields)
    reading.fingerprint = Fingerprint(*fingerprint)
    reading.relevance = relevance and Relevance(*relevance)
