"""Where a phrase cannot go on: after a sentence, a cell, a list's item or a paragraph. In doubt there is no break."""

from topicspider.analysis.text.letters import UNSPACED

# Those that stand before a name. A single letter and a number such as "3." or "IV." count too.
_ABBREVIATIONS = (
    "mr mrs ms dr prof st mt ft jr sr sra dra rev fr hr hon gen gov sen rep pres capt col lt sgt maj adm cmdr inc ltd"
    " co corp bros dept univ assoc asst ave blvd rd vs cf al incl no nr vol fig eq ch chap sec art ca bzw vgl inkl mme"
    " ул им св"
)
_SHORTENED = [r"\w", r"\d\d", "[ivx]{2}", "[ivx]{3}", "[ivx]{4}", *_ABBREVIATIONS.split()]
_NOT_IN_A_NAME = "".join(
    rf"(?<!(?<![\w'’])(?i:{word}))" for word in [*(rf"{word}\." for word in _SHORTENED), "yahoo!", "joomla!"]
)
_CLOSERS = r"""[)\]"'”’“»«*]*"""
_GOES_ON = rf"{_CLOSERS}\s+[\da-zß-öø-ÿά-ώа-џ]"  # as after "max." or "Tel."

# A full stop or the like that would be a break, if a capital letter followed.
DOUBTFUL_STOP = rf"[.!?](?={_GOES_ON}){_NOT_IN_A_NAME}"
# Without doubtful stops, it looks no further than the spaces around it.
MARKED_BREAK = (
    rf"[。！？।؟۔]|[!?](?=[{UNSPACED}])|(?<!\S)\|(?!\S)|[.!?](?={_CLOSERS}(?!\S))(?!{_GOES_ON}){_NOT_IN_A_NAME}"
)
# Before an empty line, an item or a table's row. Any other line may just be wrapped, as in a mail or a text file.
LINE_BREAK = r"\n(?=[ \t\r]*(?:\n|(?:-|\d+\.|[A-Za-z]\.|[ivx]+\.) )|[^\n]* \|)"
