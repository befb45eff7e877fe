"""Where a phrase cannot go on: after a sentence, a cell, a list's item or a paragraph. In doubt there is no break."""

# Those that stand before a name or a number. A single letter and a number such as "3." count too.
_ABBREVIATIONS = (
    "mr mrs ms dr prof st mt ft jr sr sra rev gen gov sen capt col lt sgt inc ltd co corp bros dept univ ave vs cf al"
    " no nr vol fig eq ch sec pp art approx ca jan feb apr jun jul aug sep sept oct nov dec bzw vgl abs mme ул им св"
)
_NOT_SHORTENED = "".join(rf"(?<!(?<![\w'’])(?i:{word})\.)" for word in [r"\w", r"\d\d", *_ABBREVIATIONS.split()])

# It looks no further than the spaces around it.
MARKED_BREAK = rf"""[。！？।؟۔]|(?<!\S)\|(?!\S)|(?:[!?]|\.{_NOT_SHORTENED})(?=[)\]"'”’»*]*(?!\S))"""
# Before an empty line, an item or a table's row. Any other line may just be wrapped, as in a mail or a text file.
LINE_BREAK = r"\n(?=[ \t\r]*(?:\n|(?:-|\d+\.|[A-Za-z]\.|[ivx]+\.) )|[^\n]* \|)"
