import json

import pytest

from tests.support import mark, page, redirect, scrapy


def test_a_saved_page(tmp_path):
    saved = tmp_path / "saved.html"
    saved.write_text(page(1, "/menu", title="Harbour notes", body="<p>The bell\x1b[2J rang twice that night.</p>"))
    done = scrapy("extract", saved)
    assert done.stdout.startswith("title:     Harbour notes\n")
    assert mark(1) in done.stdout
    assert "see 0" not in done.stdout and "\x1b" not in done.stdout


def test_an_address(site):
    site.pages = {"/": redirect("/story"), "/story": page(1, body='<p>The <a href="map">map</a> shows the way.</p>')}
    record = json.loads(scrapy("extract", site.url(), "--json").stdout)
    assert (record["url"], record["author"]) == (site.url("/story"), None)
    assert mark(1) in record["text"]
    assert f"[map]({site.url('/map')})" in scrapy("extract", site.url(), "--markdown").stdout


def test_a_frameset_names_its_frames(site):
    site.pages = {"/": '<frameset><frame src="toc.html"><frame src="cover.html"></frameset>'}
    assert f"{site.url('/toc.html')} {site.url('/cover.html')}" in scrapy("extract", site.url()).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "has no text"), (b"PK\x03\x04", "not a page"), (b"<div>" * 50_000, "nested")],
    ids=["missing", "empty", "archive", "deep"],
)
def test_what_cannot_be_read_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "page.html").write_bytes(content)
    done = scrapy("extract", "page.html", cwd=tmp_path)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert cause in line
