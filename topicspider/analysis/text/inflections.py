"""The inflected forms of an English word.

Keywords are inflected once, so that pages need no stemming. Stems alone would also join words that
differ in meaning, such as universe and university; here they only weed out wrong guesses.
"""

import Stemmer

stem = Stemmer.Stemmer("english", 0).stemWord

_IRREGULAR_GROUPS = """
    alga algae, bacterium bacteria, calf calves, child children, corpus corpora, criterion criteria,
    curriculum curricula, die dice, elf elves, foot feet, genus genera, goose geese, half halves, hoof hooves,
    knife knives, leaf leaves, life lives, loaf loaves, louse lice, man men, mitochondrion mitochondria,
    mouse mice, ox oxen, person people, phenomenon phenomena, quiz quizzes, shelf shelves, taxon taxa,
    thief thieves, tooth teeth, wife wives, wolf wolves, dwarf dwarves, scarf scarves, bus buses, gas gases,
    begin began begun, break broke broken, breed bred, bring brought, build built, buy bought, catch caught,
    choose chose chosen, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
    feed fed, fight fought, fly flew flown, freeze froze frozen, give gave given, grow grew grown, hide hid hidden,
    hold held, keep kept, know knew known, lend lent, lose lost, make made, pay paid, ride rode ridden, run ran,
    seek sought, sell sold, send sent, shoot shot, sing sang sung, sink sank sunk, sleep slept, speak spoke spoken,
    spend spent, steal stole stolen, swim swam swum, take took taken, teach taught, think thought,
    throw threw thrown, wear wore worn, weave wove woven, win won, write wrote written
"""
_IRREGULAR = {word: group.split() for group in _IRREGULAR_GROUPS.split(",") for word in group.split()}

# Singular and plural endings that the stemmer does not join.
_PLURAL_ENDINGS = [
    ("a", "ae"),
    ("us", "i"),
    ("us", "uses"),
    ("as", "ases"),
    ("ns", "nses"),
    ("sis", "ses"),
    ("o", "oes"),
    ("ex", "ices"),
    ("ix", "ices"),
    ("trum", "tra"),
    ("eau", "eaux"),
    ("man", "men"),
]
_SHORTEST_ROOT = 3  # with less, "shoes" would give "sho" and "ramen" would give "raman"


def inflections(word: str) -> set[str]:
    """The folded word with its singular, plural and verb forms, and some harmless non-words."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return {word}
    forms = {word, *_IRREGULAR.get(word, []), *_other_numbers(word)}
    bases = _bases(word) | set(_IRREGULAR.get(word, [])[:1])
    for base in bases:
        forms.add(base)
        forms.update(form for form in _regular_forms(base) if stem(form) == stem(base))
        if _IRREGULAR.get(base, [""])[0] == base:
            forms.update(_IRREGULAR[base])
    return forms


def _other_numbers(word: str) -> set[str]:
    swaps = _PLURAL_ENDINGS + [(plural, singular) for singular, plural in _PLURAL_ENDINGS]
    return {
        word.removesuffix(ending) + other
        for ending, other in swaps
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_ROOT
    }


def _bases(word: str) -> set[str]:
    """The word, and the dictionary forms that it may be an inflection of."""
    guesses = {word[:-1], word[:-2], word[:-3], word[:-4], word[:-3] + "y", word[:-3] + "e"}
    return {word} | {
        guess for guess in guesses if len(guess) > 2 and word in _regular_forms(guess) and stem(guess) == stem(word)
    }


def _regular_forms(base: str) -> set[str]:
    forms = {base + "s", base + "ing"}
    if base.endswith(("s", "x", "z", "ch", "sh")):
        forms.add(base + "es")
    if base.endswith("e"):
        return forms | {base + "d", base[:-1] + "ing"}
    if base.endswith("y"):
        forms |= {base[:-1] + "ies", base[:-1] + "ied"}
    return forms | {base + "ed", base + base[-1] + "ed", base + base[-1] + "ing"}
