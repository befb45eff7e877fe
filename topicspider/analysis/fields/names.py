"""Picks people's names out of a credit, without the roles and dates around them."""

import re
from itertools import takewhile

MAX_NAME_WORDS = 6
MAX_NAME_LENGTH = 60

CREDIT = (
    r"(?:(?:written|post(?:ed)?|published|created|started|authored|story|words|text|recipe|article|submitted) )?"
    r"by(?!-)(?:\b:?|(?-i:(?=[A-Z][a-z]+ [A-Z])))|authors?(?:\(s\))? ?:|thread starter"
)
_LEADING_CREDIT = re.compile(rf"(?:{CREDIT}|authors?\b|作者[:：]?)\s*", re.IGNORECASE)
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]")
_AFTER_NAME = re.compile(r"[|·•⋅»(（\n]|\s@|\s[-–—/]\s")
_AFTER_SHOWN_NAME = re.compile(
    r"(?<=\w{3})\.(?: |$)|\s(?:on|in|at|for|from)\b|\s\d|(?:[Ll]ast )?[Uu]pdated|Published|Posted|Edited"
    r"|(?:Medically )?Reviewed|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
)
_BETWEEN_NAMES = re.compile(r"(\s*(?:[,;，；、]|\s(?:and|&)\s)\s*(?:and\s)?)")
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|columnist|manager|director|founder|ceo|cto|head|senior"
    r"|specialist|expert|president|professor|analyst|engineer|officer|lead|university|inc|llc|ltd|ph\.?d)\b",
    re.IGNORECASE,
)
_NOBODY = re.compile(
    r"(?:admin(?:istrator)?|(?:topic |the )?authors?|by|unknown|anonymous|null|none|undefined|user|guest|name|writer"
    r"|home|follow|share|佚名|未知|管理员)$|(?:about|view|more|read|see|meet|all|visit|articles|posts) "
    r"|.*(?:https?:|www\.|[{}<>=/:：。]|\w@\w|关注|comsenz|discuz)|[\W\d_]*$",
    re.IGNORECASE,
)


def declared_names(text: str) -> list[str]:
    """The names in a value that is meant to hold nothing else."""
    pieces = _BETWEEN_NAMES.split(_AFTER_NAME.split(_without_credit(text), maxsplit=1)[0])
    first, *others = (" ".join(name.split()).strip(":-–—") for name in pieces[::2])
    if len(others) == 1 and pieces[1].strip() == "," and " " not in first + others[0] and first.isascii():
        return [f"{first}, {others[0]}"] if is_name(first) else []  # a surname and a given name
    names = [first]
    for mark, name in zip(pieces[1::2], others, strict=True):
        is_degree = mark.strip() == "," and name.isascii() and " " not in name
        if is_degree or _ROLE.search(name):
            break
        names.append(name)
    return list(filter(is_name, names))


def shown_names(text: str) -> list[str]:
    """The names at the start of a line that may run on, or be no credit at all."""
    text = _AFTER_SHOWN_NAME.split(_without_credit(text), maxsplit=1)[0]
    return list(takewhile(_is_capitalised, declared_names(text)))


def is_name(name: str) -> bool:
    return 1 < len(name) <= MAX_NAME_LENGTH and len(name.split()) <= MAX_NAME_WORDS and not _NOBODY.match(name)


def _without_credit(text: str) -> str:
    text = _ASIDE.sub("", text.strip()[:500])
    credit = _LEADING_CREDIT.match(text)
    return text[credit.end() :] if credit else text


def _is_capitalised(name: str) -> bool:
    """Tells "By Ann Lee" from "By signing up you agree". A single word may be a user's name."""
    words = name.removeprefix("the ").split()
    if len(words) == 1:
        return not (name.islower() and name.endswith("ing")) and name not in ("default", "contrast", "now", "then")
    return not words[0][0].islower() and (not words[-1][0].islower() or words[-1] in ("staff", "editors", "team"))
