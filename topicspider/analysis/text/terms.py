"""The terms under which text is indexed and searched.

Words are folded, lose their accents and are stemmed. Scripts without spaces become overlapping pairs of characters,
so that a word is found wherever it stands, also inside a longer one that a segmenter would leave whole.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

from topicspider.analysis.text.words import fold

_UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_TOKEN = re.compile(
    rf"([{_UNSPACED}]+)|([A-Za-z](?:\+\+|#)(?![A-Za-z])|(?:[^\W_{_UNSPACED}]+[\u0300-\u036f]*)+)(?:['’][sS]\b)?"
)
_STARTS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_IN_A_TERM = re.compile(r"[^\w+#]|_")
_LONGEST = 60
_CACHED = 100_000

_stemmer, _stemmer_lock = Stemmer.Stemmer("english", 0), threading.Lock()


def is_unspaced(text: str) -> bool:
    return _STARTS_UNSPACED.match(text) is not None


def located_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term with its start and end in `text`. A run of pairs ends with its last character alone."""
    for token in _TOKEN.finditer(text):
        if run := token[1]:
            for at in range(len(run)):
                yield run[at : at + 2], token.start() + at, token.start() + min(at + 2, len(run))
        elif term := _stem(token[2]):
            yield term, *token.span()


def indexed(text: str) -> str:
    """The terms of `text` in order, with spaces between."""
    return " ".join(filter(None, map(_chunks.__getitem__, text.split())))


def _stem(word: str) -> str:
    word = fold(word[:_LONGEST])
    if not word.isascii():
        word = _NOT_IN_A_TERM.sub(
            "", unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
        )
    with _stemmer_lock:
        return _stemmer.stemWord(word)


def _split(chunk: str) -> str:
    terms: list[str] = []
    for run, word in _TOKEN.findall(chunk):
        terms += [*map(str.__add__, run, run[1:]), run[-1]] if run else [_stem(word)]
    return " ".join(filter(None, terms))


class _Chunks(dict[str, str]):
    """The terms of what stands between two spaces. Most of a page's words were seen on earlier pages."""

    def __missing__(self, chunk: str) -> str:
        bare = chunk.strip('.,;:()"')
        joined = _stem(bare) if bare.isascii() and bare.isalnum() else _split(bare)
        if len(chunk) <= 24:
            if len(self) >= _CACHED:
                self.clear()
            self[chunk] = joined
        return joined


_chunks = _Chunks()
