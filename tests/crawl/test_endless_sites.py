import random
from urllib.parse import parse_qs, urlsplit

from tests.support import page, sentence


def test_a_calendar_ends_while_a_long_archive_is_read_whole(site):
    def calendar(hit):
        month = int(parse_qs(urlsplit(hit.path).query)["month"][0])
        links = (f"/index.php?month={month + step}" for step in (-1, 1))
        return page("calendar", *links, body=f"<p>Nothing planned in {2000 + month // 12}-{month % 12 + 1}.</p>")

    site.pages = {"/": page("home", "/index.php?month=200", "/index.php?story=0"), "/index.php": calendar}
    site.pages |= {f"/index.php?story={n}": page(n, f"/index.php?story={min(n + 1, 99)}") for n in range(100)}
    result = site.crawl(max_pages=0)
    assert result.has(*range(100))
    assert any("trap" in (one["reason"] or "") for one in result.pages)
    assert sum("month" in path for path in site.paths()) <= 100


def test_filters_in_every_combination_are_not_all_fetched(site):
    goods = [sentence(random.Random(n)) for n in range(12)]

    def shop(hit):
        chosen = set(parse_qs(urlsplit(hit.path).query))
        links = ["/shop?" + "&".join(f"{name}=1" for name in sorted(chosen | {more})) for more in "abcdefghijkl"]
        shown = random.Random(hit.path).sample(range(12), 4)
        return page("shop", *links, body="".join(f'<p><a href="/goods/{n}">{goods[n]}</a></p>' for n in shown))

    site.pages = {"/": shop, "/shop": shop} | {f"/goods/{n}": page(f"goods {n}") for n in range(12)}
    assert site.crawl(max_pages=0).has(*(f"goods {n}" for n in range(12)))
    assert len(site.paths()) < 150


def test_a_growing_path_ends(site):
    site.pages = {"*": page("same", "more/", "other/")}
    assert len(site.crawl().kept()) == 1
    assert len(site.paths()) < 30


def test_bare_indexes_still_lead_to_their_pages(site):
    site.pages = {"/": page("home", *(f"/year/{n}" for n in range(8)))}
    site.pages |= {f"/year/{n}": page("index", *(f"/month/{8 * n + m}" for m in range(8))) for n in range(8)}
    site.pages |= {f"/month/{n}": page("index", f"/story/{n}") for n in range(64)}
    site.pages |= {f"/story/{n}": page(n) for n in range(64)}
    assert site.crawl().has(*range(64))
