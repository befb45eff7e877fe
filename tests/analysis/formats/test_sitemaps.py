import contextlib
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.analysis.formats import sitemaps
from topicspider.analysis.formats.sitemaps import announced_sitemaps, read_sitemap
from topicspider.analysis.html.document import Document, Unreadable

SITE = "https://example.org"
SITEMAP = f"""<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i">
<url><image:image><image:loc>{SITE}/picture</image:loc></image:image><loc> {SITE}/a?x=1&amp;y=2 </loc></url>
<url><loc>{SITE}/b?x=1&copy=2</loc></url><url><loc>file:///notes.txt</loc></url><url><loc>http://[</loc></url>
</urlset>""".encode()


def entries(body):
    sitemap = read_sitemap(body.encode() if isinstance(body, str) else body, f"{SITE}/feed")
    return [(link.url.removeprefix(SITE), link.anchor) for link in sitemap.pages]


@pytest.mark.parametrize(
    "body",
    [
        SITEMAP,
        b"\xef\xbb\xbf\n<!-- <made> today -->\n" + SITEMAP,
        SITEMAP.decode().encode("utf-16"),
        SITEMAP.removesuffix(b"</urlset>"),
        gzip.compress(gzip.compress(SITEMAP)),
        gzip.compress(SITEMAP) + b"<!-- cached -->",
        f"{SITE}/a?x=1&y=2\r\n\r\n{SITE}/b?x=1&copy=2\r\n",
    ],
    ids=["plain", "bom", "utf-16", "cut", "gzip twice", "gzip with a tail", "text"],
)
def test_sitemap(body):
    assert entries(body) == [("/a?x=1&y=2", ""), ("/b?x=1&copy=2", "")]


def test_sitemap_index():
    sitemap = read_sitemap(b"<sitemapindex><sitemap><loc>/1.xml.gz</loc></sitemap></sitemapindex>", SITE)
    assert (sitemap.pages, sitemap.sitemaps) == ([], [f"{SITE}/1.xml.gz"])


def test_rss():
    feed = f"""<?xml version="1.0" encoding="gb2312"?><rss xmlns:media="m"><channel><link>{SITE}/</link>
    <item><media:title>No</media:title><title><![CDATA[<b>港口</b> & co]]></title><link>{SITE}/a</link></item>
    <item><title>Tea&nbsp;time</title><guid>{SITE}/b</guid></item>
    <item><guid isPermaLink="false">{SITE}/c</guid></item></channel></rss>"""
    assert entries(feed.encode("gbk")) == [("/a", "港口 & co"), ("/b", "Tea time")]


def test_atom():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><link href="/"/><entry><title>One</title>
    <link rel="replies" href="talk"/><link type="application/pdf" href="1.pdf"/><link href="1?a=1&amp;b=2"/>
    <source><title>Other</title><link href="/other"/></source></entry></feed>"""
    assert entries(feed) == [("/blog/1?a=1&b=2", "One")]


def test_rdf():
    feed = f'<rdf:RDF xmlns:rdf="r" xmlns="s"><item><title>One</title><link>{SITE}/1</link></item></rdf:RDF>'
    assert entries(feed) == [("/1", "One")]


@pytest.mark.parametrize("body", [b"", b"<html><rss>", b"<catalog/>", b"words", b'<rdf:RDF xmlns:rdf="r"/>'])
def test_other_documents(body):
    assert read_sitemap(body, SITE) is None


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    feed = f"""<!DOCTYPE rss [<!ENTITY a "aaaa"><!ENTITY b SYSTEM "{(tmp_path / "secret").as_uri()}">]>
    <rss><item><title>&a; &b;</title><link>/1</link></item></rss>"""
    assert entries(feed) == [("/1", "&a; &b;")]


def test_limits():
    many = "".join(f"<url><loc>/{n}</loc></url>" for n in range(sitemaps.MAX_ENTRIES + 1))
    for body, cause in [
        (gzip.compress(b" " * 2**20) * 900, "larger than 64 MB"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(SITEMAP)))), "more than 3 times"),
        (b"\x1f\x8bnonsense", "broken gzip"),
        (b"<urlset>" + b"<a>" * 5000, "nested deeper"),
        (f"<urlset>{many}</urlset>".encode(), "more than 200,000"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            read_sitemap(body, SITE)


def test_announced_listings():
    html = """<link rel="alternate" type="application/rss+xml" href="/feed"><link rel="sitemap" href="/map.xml">
    <link rel="alternate" type="application/rss+xml" title="Notes » Comments Feed" href="/story/feed">
    <link rel="alternate" type="application/atom+xml" href="/comments/feed">
    <link rel="EditURI" type="application/rsd+xml" href="/rsd"><link rel="alternate" hreflang="de" href="/de">"""
    assert announced_sitemaps(Document(html, SITE)) == [f"{SITE}/feed", f"{SITE}/map.xml"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(SITEMAP)), st.integers(0, 40), st.binary(max_size=8))
def test_damage_never_crashes(place, length, junk):
    with contextlib.suppress(Unreadable):
        sitemap = read_sitemap(SITEMAP[:place] + junk + SITEMAP[place + length :], SITE)
        assert sitemap is None or all(link.url.startswith("http") for link in sitemap.pages)
