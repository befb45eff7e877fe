"""What is known about a URL that is not fetched yet, as a record that travels with its row in the frontier."""

from collections.abc import Sequence

import numpy as np

TOKENS = 24
TEXT_BYTES = 96
GROUPS = ("host", "folder", "pattern", "source")

RECORD = np.dtype(
    [
        ("topic", "<u2"),  # a stamp of the keywords that the evidence was gathered for
        # Sums over the URL's parents. A link in a menu counts as a fraction of a parent.
        ("parents", "<f4"),
        ("relevant", "<f4"),  # of their relevance
        ("share", "<f4"),  # of their relevance, each divided among its links
        ("theme", "<f4"),  # of how near the topic they are in meaning
        ("context", "<f4"),  # of keywords around the link
        # A link that looks just as it did on the last parent is part of a template, and no new evidence.
        ("look", "<u2"),
        ("repeats", "<f4"),
        ("in_body", "u1"),
        ("in_anchor", "i1"),  # 1 for a keyword, -1 for a negative one
        ("in_url", "i1"),
        ("distance", "u1"),  # fewest irrelevant pages since a relevant one or a seed
        # What the language model made of the text, if it has read it.
        ("is_read", "u1"),
        ("likeness", "<f2"),
        ("rarity", "<f2"),  # older crawls have a second likeness here, on the same scale
        # The most telling link to the URL so far.
        ("quality", "<f2"),
        ("groups", "<u2", len(GROUPS)),
        ("tokens", "<u2", TOKENS),
        ("text", f"S{TEXT_BYTES}"),  # last, so that its padding need not be stored
    ]
)
_OF_THE_TOPIC = [name for name in RECORD.names or () if name not in ("in_body", "quality", "groups", "tokens", "text")]
_BLANK = bytes(RECORD.itemsize)


def unpack(evidence: Sequence[bytes | None]) -> np.ndarray:
    """A writable array with one record for each; a URL without evidence gets zeros."""
    size = RECORD.itemsize
    return np.frombuffer(bytearray().join([one.ljust(size, b"\0") if one else _BLANK for one in evidence]), RECORD)


def pack(records: np.ndarray) -> list[bytes]:
    data, size = records.tobytes(), RECORD.itemsize
    return [data[start : start + size].rstrip(b"\0") for start in range(0, len(data), size)]


def forget_other_topics(records: np.ndarray, topic: int) -> None:
    """Clears what holds only for the keywords of an earlier run."""
    stale = records["topic"] != topic
    if stale.any():
        for field in _OF_THE_TOPIC:
            records[field][stale] = 0
        records["topic"] = topic
