"""Turns text into comparable words."""

import re
import unicodedata

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HAN_RUNS = re.compile(f"([{HAN}]+)")
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """The text without its differences of letter case and character width."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold()


def has_chinese(text: str) -> bool:
    return not text.isascii() and _HAN_RUNS.search(text) is not None


def words(text: str) -> list[str]:
    """The folded words of the text, in order."""
    text = fold(text)
    if not has_chinese(text):
        return _WORD.findall(text)
    import rjieba  # its dictionary is slow to load, and most crawls never need it

    found: list[str] = []
    for position, run in enumerate(_HAN_RUNS.split(text)):
        found += rjieba.cut(run) if position % 2 else _WORD.findall(run)
    return found
