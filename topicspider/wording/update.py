"""`python -m topicspider.wording.update` adds the source's new messages to the catalogues, and drops unused ones."""

from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).parent.parent
_METHODS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
_KEYWORDS = {"_": None, "N_": None, "Message": None, "gettext": None, "ngettext": (1, 2)}


def messages_in_use() -> set[str | tuple[str, ...]]:
    return {found[2] for found in extract_from_dir(PACKAGE, _METHODS, {"**.html": {"silent": "no"}}, _KEYWORDS)}


def updated(file: Path, in_use: set[str | tuple[str, ...]]) -> bytes:
    """Sorted, and without line numbers or dates, so that branches seldom conflict. A rewording is never required."""
    content = file.read_bytes()
    old = read_po(BytesIO(content))
    new, entries = Catalog(old.locale), BytesIO()
    for text in in_use:
        if (known := old.get(text)) is not None:
            new.add(text, known.string, user_comments=known.user_comments).flags.clear()  # they vary with Babel
        elif "@" not in file.name:
            new.add(text).flags.clear()
    write_po(entries, new, width=0, omit_header=True, sort_output=True)
    return content.partition(b"\n\n")[0] + b"\n\n" + entries.getvalue().rstrip() + b"\n"


if __name__ == "__main__":
    in_use = messages_in_use()
    for file in PACKAGE.glob("wording/locale/*.po"):
        file.write_bytes(updated(file, in_use))
