"""Title, author and date beside trafilatura, on labelled pages.

FOLDER holds *.jsonl.xz files of records with url, html, title, author and published.
Usage: python -m benchmarks.fields FOLDER
"""

import argparse
import re
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import trafilatura

from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.extraction import extract_document
from topicspider.analysis.html.document import Document
from topicspider.analysis.urls import host_of
from topicspider.training.corpus import read_shards

WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
PEER_NAMES = {"title": "title", "author": "author", "published": "date"}


def is_right(field: str, found: str | None, label: str) -> bool:
    if field == "published":
        return (found or "")[:10] == label[:10]
    ours, theirs = (Counter(WORD.findall(text.lower())) for text in (found or "", label))
    return 2 * (ours & theirs).total() >= 0.8 * (ours.total() + theirs.total())


def is_held_out(url: str | None) -> bool:
    """A third of the sites, whose pages are not read when rules are written."""
    return zlib.crc32(host_of(url or "").removeprefix("www.").encode()) % 3 == 0


def report(folder: Path) -> None:
    marks, seconds = defaultdict(list), []
    for page in read_shards(folder):
        document = Document(page["html"], page["url"])
        body = find_body(document)
        began = time.process_time()
        ours = extract_document(document, body)
        seconds.append(time.process_time() - began)
        peer = trafilatura.extract_metadata(page["html"], default_url=page["url"])
        for field, peer_name in PEER_NAMES.items():
            values = (getattr(ours, field), getattr(peer, peer_name))
            if not page.get(field):
                marks[field, "given without a label"].append([bool(value) for value in values])
                continue
            for group in ("right", "right, held-out sites")[: 1 + is_held_out(page["url"])]:
                marks[field, group].append([is_right(field, value, page[field]) for value in values])
    for (field, group), rows in sorted(marks.items()):
        share, peer_share = map(mean, zip(*rows, strict=True))
        print(f"{field} {group} ({len(rows)} pages): {share:.3f}, trafilatura {peer_share:.3f}")
    print(f"{1000 * mean(seconds):.2f} ms a page")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    report(parser.parse_args().folder)
