"""How often `language` is right on the Debian handbook, whose pages do not declare theirs.

Many pages are translated only in part, and their blocks that equal the original's are English. A page counts as
being in its edition's language if over half of its text is translated, and as English if none is.
Usage: python -m benchmarks.language [FOLDER] [--every N]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from topicspider import extract
from topicspider.analysis.extraction import Page

ORIGINAL = "en-US"
LEAST_LENGTH = 200  # characters
SAME = {"nb": "no"}


def labelled_pages(folder: Path, every: int) -> Iterator[tuple[Page, str]]:
    for path in sorted((folder / ORIGINAL).glob("*.html"))[::every]:
        english = {block.text for block in extract(path.read_bytes()).document.blocks}
        for edition in sorted(folder.glob("*-*")):
            page = extract((edition / path.name).read_bytes())
            blocks = [page.document.blocks[index] for index in page.body.blocks]
            prose = [block.text for block in blocks if block.tag != "pre" and len(block.text) > 30]
            # Even an untranslated paragraph has its quotation marks and cross-references translated.
            starts = {text[:20] for text in english}
            total, translated = sum(map(len, prose)), sum(len(text) for text in prose if text[:20] not in starts)
            if total >= LEAST_LENGTH and not 0 < translated <= total / 2:
                yield page, edition.name[:2] if translated else "en"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("/usr/share/doc/debian-handbook/html"))
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    arguments = parser.parse_args()
    pages, right = Counter[str](), Counter[str]()
    for page, label in labelled_pages(arguments.folder, arguments.every):
        pages[label] += 1
        right[label] += page.language in (label, SAME.get(label, label))
    print(*(f"{label} {right[label]}/{pages[label]}" for label in sorted(pages)), sep=", ")
    print(f"Right on {right.total():,} of {pages.total():,} pages in {len(pages)} languages")
