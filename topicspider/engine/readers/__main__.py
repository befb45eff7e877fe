"""A reader process. It keeps nothing, and ends when its input does, as when the crawl is killed."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import IO, Any

from topicspider.analysis.formats.compression import decompress
from topicspider.analysis.reading import Reading
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.relevance.scoring import Scorer
from topicspider.engine.collector import collect_seldom
from topicspider.engine.readers.messages import LENGTH_BYTES, framed, results_of, unpacked


def main() -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the pipe
    messages = _messages(sys.stdin.buffer)
    topic = next(messages, None)
    scorer = topic and Scorer([Keyword(**one) for one in topic["keywords"]], topic["part_weights"])
    collect_seldom()
    _send(output, "ready")
    for compressed, *rest in messages:
        _send(output, _read(Reading(decompress(compressed), *rest), scorer))


def _read(reading: Reading, scorer: Scorer | None) -> list[Any] | None:
    try:
        content = reading.content
        reading.relevance = scorer.score(reading.document, content.body, content.language) if scorer else None
        return results_of(reading)
    except Exception:  # the crawl then reads the page itself, and records the error
        return None


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    while length := int.from_bytes(pipe.read(LENGTH_BYTES)):
        packed = pipe.read(length)
        if len(packed) == length:
            yield unpacked(packed)


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(framed(message))
    pipe.flush()


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        main()
    os._exit(0)
