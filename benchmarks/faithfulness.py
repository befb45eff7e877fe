"""Numbers and words that are in our text, but not in what Chromium shows of the same blocks.

Each SOURCE is a folder of saved pages, whose own style sheets are used, or a data set of *.jsonl.xz files.
Scripts are off, and the browser has no network. Fewer than 1 page in 200 may have such a number.
Usage: python -m benchmarks.faithfulness SOURCE... [--every N] [--words]
"""

import argparse
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from playwright.sync_api import Page as Tab
from playwright.sync_api import sync_playwright
from w3lib.encoding import html_to_unicode

from topicspider import extract
from topicspider.training.corpus import read_shards

NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
WORD = re.compile(r"[^\W\d_]+")
FORMULA = re.compile(r"\$[^$]*[\\^_{][^$]*\$")  # its LaTeX is not shown, by design
# innerText runs an exponent into its base, where a reader sees two numbers. A closed box is one that a reader opens.
SHOWN = """() => {
  const boxes = [...document.querySelectorAll("[data-chosen]")];
  for (const details of document.querySelectorAll("details")) details.open = true;
  for (const one of document.querySelectorAll("sup, sub")) { one.before(" "); one.after(" "); }
  const closed = new Set();
  for (const box of boxes)
    for (let outer = box; outer; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.display === "none" || style.visibility !== "visible" || style.contentVisibility !== "visible")
        closed.add(outer);
    }
  for (const one of closed)
    for (const [name, value] of [["display", "block"], ["visibility", "visible"], ["content-visibility", "visible"]])
      one.style.setProperty(name, value, "important");
  return boxes.map(box => box.innerText).join("\\n");
}"""


def pages_in(source: Path) -> Iterator[tuple[str, str, Path | None]]:
    """Each page's name, its HTML and its folder."""
    if any(source.glob("*.jsonl.xz")):
        yield from ((record["url"] or "", record["html"], None) for record in read_shards(source))
    for path in sorted(source.rglob("*.html")):
        yield str(path), html_to_unicode(None, path.read_bytes())[1], path.parent


def compare(tab: Tab, html: str, folder: Path | None) -> tuple[str, str]:
    """Our text of the chosen blocks, and the browser's. List markers are in neither."""
    page = extract(html)
    document = page.document
    chosen = [document.blocks[index] for index in page.body.blocks]
    for block in chosen:
        block.node.attrs["data-chosen"] = ""
    styles = "<style>* { transition: none !important }</style>"  # or a link in an opened box is still fading in
    for link in document.tree.css('link[rel="stylesheet" i][href]') if folder else ():
        if folder and (sheet := folder / (link.attrs["href"] or "").partition("?")[0]).is_file():
            styles += f"<style>{sheet.read_text(errors='replace')}</style>"
    document.tree.strip_tags(["script", "link", "iframe", "meta"])
    tab.set_content((document.tree.html or "") + styles, wait_until="domcontentloaded")
    return "\n".join(block.text for block in chosen), tab.evaluate(SHOWN)


def only_ours(pattern: re.Pattern[str], ours: str, shown: str) -> list[str]:
    """Each in the words around it."""
    ours, shown = (re.sub("[\xad\u200b\u2060\ufeff]", "", unicodedata.normalize("NFC", one)) for one in (ours, shown))
    ours, known = FORMULA.sub(" ", ours.casefold()), set(pattern.findall(shown.casefold()))
    missing = {found[0]: found for found in pattern.finditer(ours) if found[0] not in known}
    return [
        f"{ours[max(0, one.start() - 25) : one.start()]}«{one[0]}»{ours[one.end() :][:15]}" for one in missing.values()
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    parser.add_argument("--words", action="store_true", help="list the words too")
    arguments = parser.parse_args()
    total = with_numbers = with_words = 0
    with sync_playwright() as playwright:
        switches = [
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--no-proxy-server",
            "--blink-settings=imagesEnabled=false",
        ]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=switches)
        tab = browser.new_page(java_script_enabled=False, offline=True)
        for source in arguments.sources:
            for name, html, folder in islice(pages_in(source), 0, None, arguments.every):
                ours, shown = compare(tab, html, folder)
                numbers, words = (only_ours(pattern, ours, shown) for pattern in (NUMBER, WORD))
                total, with_numbers, with_words = total + 1, with_numbers + bool(numbers), with_words + bool(words)
                if listed := numbers[:3] + (words[:3] if arguments.words else []):
                    print("number" if numbers else "word", name, listed, flush=True)
    print(f"Of {total:,} pages, {with_numbers} have a number and {with_words} a word that the browser does not show")
    return with_numbers * 200 >= total


if __name__ == "__main__":
    sys.exit(main())
