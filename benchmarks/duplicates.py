"""Near duplicates in a folder of saved pages: what is dropped, what is found, and at what cost.

Every page of a manual has content of its own, so each pair that is printed should be read as a possible loss.
Each page is also offered again with a small edit, to see that the copy is found.
Usage: python -m benchmarks.duplicates FOLDER [MOST_PAGES]
"""

import argparse
import difflib
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from topicspider import extract
from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.text.fingerprint import fingerprint, is_near_duplicate

MAX_CANDIDATES = 20
MIN_EDITED_WORDS = 200
RUN_LENGTH = 200  # neighbours are sampled together, as they are the most alike


@dataclass
class Page:
    name: str
    title: str | None
    text: str


class Index:
    """The store's look-up, in memory."""

    def __init__(self) -> None:
        self.pages: dict[str | int, list[Page]] = defaultdict(list)
        self.seconds: Counter[str] = Counter()

    def original_of(self, page: Page, remember: bool = True) -> Page | None:
        began = time.process_time()
        sketch = fingerprint(page.text)
        sketched = time.process_time()
        keys = [sketch.digest, *sketch.bands]
        sharing = [other for key in keys for other in self.pages[key][:MAX_CANDIDATES]]
        shared = Counter(other.name for other in sharing)
        by_name = {other.name: other for other in sharing}
        candidates = (by_name[name] for name, _ in shared.most_common(MAX_CANDIDATES))
        found = next((one for one in candidates if is_near_duplicate(page.title, page.text, one.title, one.text)), None)
        self.seconds.update(sketch=sketched - began, comparison=time.process_time() - sketched)
        if remember and found is None:
            for key in keys:
                self.pages[key].append(page)
        return found


def read_pages(folder: Path, most: int) -> list[Page]:
    paths = sorted(path for path in folder.rglob("*.html") if not path.is_symlink())
    runs = [paths[start : start + RUN_LENGTH] for start in range(0, len(paths), RUN_LENGTH)]
    random.Random(0).shuffle(runs)
    pages = []
    for path in [path for run in runs for path in run][:most]:
        try:
            page = extract(path.read_bytes())
        except Unreadable:
            continue
        if page.text:
            pages.append(Page(str(path.relative_to(folder)), page.title, page.text))
    return pages


def edited(page: Page, chance: random.Random) -> Page:
    """The page with a counter at its head and a note at its end."""
    text = f"{chance.randrange(9999)} views\n\n{page.text}"
    return Page(page.name, page.title, f"{text}\n\nThis text was reprinted with kind permission.")


def report(pages: list[Page]) -> None:
    index, kept = Index(), []
    for page in pages:
        original = index.original_of(page)
        if original is None:
            kept.append(page)
            continue
        print(f"{page.name} ({page.title}) repeats {original.name} ({original.title})")
        changes = difflib.unified_diff(original.text.splitlines(), page.text.splitlines(), n=0)
        for line in [line for line in list(changes)[2:] if not line.startswith("@@")][:6]:
            print("   ", line[:150])
    costs = ", ".join(f"{step} {1000 * seconds / len(pages):.2f} ms" for step, seconds in index.seconds.items())
    chance = random.Random(0)
    copies = [edited(page, chance) for page in kept if len(page.text.split()) >= MIN_EDITED_WORDS]
    found = sum(index.original_of(copy, remember=False) is not None for copy in copies)
    print(
        f"{len(pages) - len(kept)} of {len(pages)} pages dropped; {found} of {len(copies)} edited copies found; {costs}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("most_pages", type=int, nargs="?", default=20_000)
    arguments = parser.parse_args()
    report(read_pages(arguments.folder, arguments.most_pages))
