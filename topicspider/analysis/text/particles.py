"""Parts the words that a user types in Korean and Japanese from their particles.

No dictionary is needed: wordfreq counts particles as words of their own, and they are by far its commonest.
"""

import re
from functools import cache

from topicspider.analysis.text.commonness import table
from topicspider.analysis.text.letters import plain
from topicspider.analysis.text.words import HAN, words

_HANGUL_END = re.compile("[\uac00-\ud7a3]$")
_HIRAGANA = "\u3041-\u309f"
_SCRIPT_RUN = re.compile(f"([{HAN}\u3005]+)|([{_HIRAGANA}]+)|([\u30a1-\u30fa\u30fc]+|[^{HAN}\u3005\u3041-\u30fc]+)")
_SURE_PARTICLE, _LIKELY_PARTICLE = 3e-3, 4e-4  # shares of running Korean text
_JAPANESE_GRAMMAR = 1e-4
_SHORTEST_KANA_WORD, _LONGEST_KANA_WORD = 3, 8


def without_particles(word: str, shortest: int = 1) -> str:
    """A Korean word without up to two particles, as 등대 of 등대에서는. Any other word stays whole."""
    for _ in range(2):
        if not _HANGUL_END.search(word) or word in table("ko"):
            break
        cuts = (cut for cut in range(max(shortest, len(word) - 3), len(word)) if word[cut:] in _korean_particles())
        cut = next((cut for cut in cuts if cut > 1 or word[0] in table("ko")), len(word))
        word = word[:cut]
    return word


def typed_words(piece: str) -> list[str]:
    """The words of what stands between two spaces in a query. C++教程 has two, and so has 灯台の歴史について."""
    runs = _SCRIPT_RUN.findall(piece)
    found: list[str] = []
    for place, (han, hiragana, other) in enumerate(runs):
        if han:
            found += words(plain(han))
        elif other:
            found.append(without_particles(other))
        else:
            found += _hiragana_words(hiragana, is_ending=place > 0 and bool(runs[place - 1][0]))
    return found or [piece]


def _hiragana_words(run: str, is_ending: bool) -> list[str]:
    """Hiragana mostly spell grammar, above all straight after a kanji. The rest are known and uncommon words."""
    shares, found, start = table("ja"), [], 0
    while start < len(run):
        ends = range(min(start + _LONGEST_KANA_WORD, len(run)), start, -1)
        word = next((run[start:end] for end in ends if run[start:end] in shares), run[start])
        is_long = len(word) >= _SHORTEST_KANA_WORD or not start
        if is_long and 0 < shares.get(word, 0) < _JAPANESE_GRAMMAR and len(word) > 1 and (start or not is_ending):
            found.append(word)
        start += len(word)
    return found


@cache
def _korean_particles() -> set[str]:
    from stopwordsiso import stopwords

    little = stopwords("ko")
    return {
        word
        for word, share in table("ko").items()
        if share >= (_LIKELY_PARTICLE if word in little else _SURE_PARTICLE) and _HANGUL_END.search(word)
    }
