"""The manual's pages link to files and headings that exist, and leave no page or command out."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support import ROOT

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]


def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text("utf-8"))


def anchors(path):
    """As GitHub makes them of the headings."""
    found = tokens(path)
    headings = [found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    """The file and the anchor of each link that stays in the project."""
    for token in (child for block in tokens(path) for child in block.children or []):
        address = token.attrs.get("href") or token.attrs.get("src")
        if address and not (parts := urlsplit(address)).scheme:
            yield (path.parent / parts.path).resolve() if parts.path else path, unquote(parts.fragment)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(path):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(path)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    assert {path.resolve() for path in MANUAL} <= {target for target, _ in links(ROOT / "README.md")}


def test_every_command_is_listed():
    first_cells = re.findall(r"^\|([^|]*)", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE)
    listed = set(re.findall(r"`(\w+)", " ".join(first_cells)))
    assert {path.stem for path in ROOT.glob("topicspider/commands/[a-z]*.py")} <= listed
