"""How often `scrapy task suggest` is right on real list pages.

    python -m benchmarks.suggest WCXB_FOLDER [--manuals /usr/share/doc]

WCXB labels each page's main text, not its rows. A suggestion counts as right if it gives at least two records, at
least 70% of them stand in that text, and their rows cover at least 30% of it. A page whose labelled text leaves its
list out therefore counts as wrong, whatever is suggested.

The next-page link is judged on the pages whose head names one in <link rel="next">: every rel="next" is taken out,
and the link must be found among those that a reader sees. The manuals' right rows are model-written selectors.
"""

import argparse
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from topicspider.errors import UserError
from topicspider.tasks.induce import suggest_task
from topicspider.tasks.run.filters import Values, next_address, read_records, whole_page
from topicspider.tasks.run.matches import find_all
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter
from topicspider.training.corpus import read_shards

KINDS = ("listing", "collection", "forum")
# A list page of Debian's manuals, and the links that it lists.
MANUALS = {
    "python3.11-doc/html/library/index.html": ".toctree-wrapper a",
    "python3.11-doc/html/howto/index.html": ".toctree-wrapper a",
    "python3.11-doc/html/tutorial/index.html": ".toctree-wrapper a",
    "python3.11-doc/html/whatsnew/index.html": ".toctree-wrapper a",
    "python3.11-doc/html/py-modindex.html": ".modindextable td:nth-child(2) a",
    "debian-handbook/html/en-US/index.html": ".toc a",
    "debian-handbook/html/zh-CN/index.html": ".toc a",
    "apache2-doc/manual/en/mod/index.html": "dt a",
    "apache2-doc/manual/en/programs/index.html": "dt a",
    "apache2-doc/manual/en/howto/index.html": "dd a",
    "apache2-doc/manual/ko/mod/index.html": "dt a",
    "ant/manual/tasksoverview.html": "td:first-child a",
    "ant/manual/tasklist.html": "li a",
    "openjdk-17-doc/api/index.html": ".col-first a",
    "openjdk-17-doc/api/java.base/java/util/package-summary.html": "#class-summary .col-first a",
}


@dataclass
class Outcome:
    list_filter: Filter | None = None
    records: list[Values] = field(default_factory=list)
    precision: float = 0
    coverage: float = 0

    @property
    def right(self) -> bool:
        return len(self.records) > 1 and self.precision >= 0.7 and self.coverage >= 0.3


def list_pages(folder: Path) -> Iterator[dict]:
    return (page for page in read_shards(folder) if page["kind"] in KINDS and page["text"])


def half_of(page: dict) -> str:
    """The rules were written while looking at one half of the sites alone."""
    return "held out" if zlib.crc32(page["domain"].encode()) % 2 else "tuning"


def pairs_of(text: str) -> set[tuple[str, ...]]:
    lines = [re.findall(r"\w+", line.lower()) for line in text.splitlines()]
    return {tuple(words[n : n + 2]) for words in lines for n in range(max(len(words) - 1, bool(words)))}


def suggest_offline(page: dict) -> Filter | None:
    def fetch(url: str) -> SimpleNamespace:
        if url != page["url"]:
            raise UserError("not in the data")
        return SimpleNamespace(url=url, text=page["html"])

    try:
        return suggest_task(page["url"], fetch).filters[0]
    except UserError:
        return None


def judge(page: dict) -> Outcome:
    list_filter = suggest_offline(page)
    if list_filter is None:
        return Outcome()
    parsed = TaskPage(page["html"], page["url"])
    records = read_records(list_filter, parsed)
    labelled = pairs_of(page["text"]) | {(word,) for word in re.findall(r"\w+", page["text"].lower())}
    said = [pairs_of(record.get("title") or record.get("body") or "") for record in records]
    inside = sum(len(pairs & labelled) >= 0.6 * len(pairs) > 0 for pairs in said)
    rows = pairs_of("\n".join(row.text for row in find_all(list_filter.row, whole_page(parsed), parsed)))
    wanted = pairs_of(page["text"])
    return Outcome(list_filter, records, inside / max(len(records), 1), len(rows & wanted) / max(len(wanted), 1))


def judge_next_link(page: dict) -> str | None:
    """Right, wrong or missed; None if the page has no label, or shows no link to the labelled address."""
    parsed = TaskPage(page["html"], page["url"])
    wanted = parsed.address(parsed.selector.css('link[rel="next"]::attr(href)').get(""))
    if not wanted or wanted not in map(parsed.address, parsed.selector.css("a::attr(href)").getall()):
        return None
    html = re.sub(r"""rel=["']?next["']?""", "", page["html"])
    list_filter = suggest_offline({**page, "html": html})
    if not list_filter or not list_filter.paging:
        return "missed"
    return "right" if next_address(list_filter.paging.next, TaskPage(html, page["url"])) == wanted else "wrong"


def file_of(url: str) -> Path:
    return Path(unquote(urlsplit(url).path))


def read_file(url: str) -> SimpleNamespace:
    try:
        content = file_of(url).read_bytes()
    except OSError:
        raise UserError("not installed") from None
    return SimpleNamespace(url=url, text=html_to_unicode(None, content)[1])


def judge_manual(path: Path, links: str) -> tuple[bool, str]:
    """Right if 90% of the records are wanted, they name half of the wanted pages, and five of them read well."""
    task = suggest_task(path.as_uri(), read_file)
    page = TaskPage(read_file(path.as_uri()).text, path.as_uri())
    wanted = set(map(page.address, page.selector.css(f"{links}::attr(href)").getall())) - {None}
    found = {record.get("url") for record in read_records(task.filters[0], page)} - {None}
    details = []
    for url in [url for url in sorted(found & wanted) if file_of(url).is_file()][-5:]:
        details += read_records(task.filters[1], TaskPage(read_file(url).text, url))
    read_well = len({record["title"] for record in details if record["title"] and len(record["body"]) > 100})
    is_right = len(found & wanted) >= max(0.9 * len(found), 0.5 * len(wanted)) and read_well == 5
    return is_right and not task.filters[0].paging, (
        f"{len(found & wanted)} of {len(wanted)} pages, {len(found - wanted)} others, {read_well} of 5 read well"
    )


def measure_wcxb(folder: Path, show: bool) -> None:
    right, total, next_links, seconds = Counter(), Counter(), Counter(), []
    for page in list_pages(folder):
        began = time.process_time()
        outcome = judge(page)
        seconds.append(time.process_time() - began)
        total[half_of(page), page["kind"]] += 1
        right[half_of(page), page["kind"]] += outcome.right
        next_links[half_of(page), judge_next_link(page)] += 1
        if show and not outcome.right:
            first = {key: (value or "")[:50] for record in outcome.records[1:2] for key, value in record.items()}
            print(half_of(page), page["id"], page["url"][:70], len(outcome.records), first)
    for half in ("tuning", "held out"):
        rows = ", ".join(f"{kind} {right[half, kind]}/{total[half, kind]}" for kind in KINDS)
        links = ", ".join(f"{next_links[half, verdict]} {verdict}" for verdict in ("right", "wrong", "missed"))
        print(f"{half}: rows right on {rows}; next link {links}")
    print(f"CPU seconds a page: median {sorted(seconds)[len(seconds) // 2]:.2f}, most {max(seconds):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wcxb", type=Path, nargs="?", help="the folder of WCXB's *.jsonl.xz")
    parser.add_argument("--manuals", type=Path, help="where Debian's manuals are installed")
    parser.add_argument("--show", action="store_true", help="print a record of each suggestion that counts as wrong")
    options = parser.parse_args()
    if options.wcxb:
        measure_wcxb(options.wcxb, options.show)
    if options.manuals:
        verdicts = {name: judge_manual(options.manuals / name, links) for name, links in MANUALS.items()}
        for name, (is_right, detail) in verdicts.items():
            print("right" if is_right else "WRONG", name, detail)
        print(f"manuals: {sum(is_right for is_right, _ in verdicts.values())}/{len(verdicts)} right")


if __name__ == "__main__":
    main()
