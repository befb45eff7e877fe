"""Crawled text inside XML."""

import re

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """Without the characters that XML cannot hold, not even escaped."""
    return _FORBIDDEN.sub(" ", text)
