"""Joins the words that a typesetter broke at the end of a line, and keeps the hyphens of compounds."""

import re
from collections import Counter

BREAK = "\xad"  # stands for a hyphen at the end of a line

_BROKEN = re.compile(rf"(?<![\w-])([\w-]*){BREAK}(\w*)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_COMMON, _RARE = 4.0, 3.3  # on the Zipf scale: ten times, and twice, in a million words


class Hyphens:
    """The document's own spelling decides. Else two common English words that make no common word are a compound."""

    def __init__(self, whole_text: str) -> None:
        self._spellings = Counter(_WORD.findall(whole_text.lower()) if BREAK in whole_text else ())

    def mend(self, text: str) -> str:
        return _BROKEN.sub(self._mended, text) if BREAK in text else text

    def _mended(self, broken: re.Match[str]) -> str:
        start, end = broken.groups()
        return f"{start}-{end}" if self._is_compound(start, end) else start + end

    def _is_compound(self, start: str, end: str) -> bool:
        last = start.rpartition("-")[2]
        apart, together = self._spellings[f"{start}-{end}".lower()], self._spellings[f"{last}{end}".lower()]
        if apart != together:
            return apart > together
        if not (last[-1:].isalpha() and end[:1].isalpha()) or last[-1].isupper() != end[0].isupper():
            return True
        if start == last and min(len(last), len(end)) < 3:
            return False
        from wordfreq import zipf_frequency

        least = min(zipf_frequency(last, "en"), zipf_frequency(end, "en"))
        return least >= _COMMON and zipf_frequency(last + end, "en") < _RARE
