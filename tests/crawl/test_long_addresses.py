import random

from tests.support import Reply, page, redirect


def test_an_address_that_is_too_long_gets_a_record_wherever_it_comes_from(site, out):
    noise = random.Random(0).randbytes(2000).hex()  # an index would compress a regular one
    listed = [site.url("/before"), site.url(f"/listed{noise}"), f"http://{noise}.test/", site.url("/after")]
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in listed)
    site.pages = {
        "/robots.txt": Reply(
            f"Sitemap: {site.url('/map' + noise)}\nSitemap: {site.url('/map.xml')}", type="text/plain"
        ),
        "/map.xml": Reply(f"<urlset>{entries}</urlset>", type="application/xml"),
        "/": page("home", "/moved", "/also"),
        "/moved": redirect(f"/target{noise}"),
        "/also": redirect(f"/target{noise}"),
        "/away": redirect(f"http://{noise}.test/"),
        "/before": page("before"),
        "/after": page("after"),
    }
    result = site.crawl(out=out, seeds=f"{site.url()},{site.url('/away')},{site.url('/seed' + noise)}")
    assert result.has("home", "before", "after")
    assert max(map(len, site.paths())) < 20
    assert sum(record["reason_code"] == "address_too_long" for record in result.pages) >= 4
    assert "Traceback" not in result.log
