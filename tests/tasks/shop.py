"""A local shop, and the example tasks pointed at it."""

from contextlib import contextmanager
from xml.sax.saxutils import escape

from tests.support import ROOT, page
from topicspider.store import open_store

TITLES = ["Rope", "Oar", "Captain's log'); DROP TABLE goods; --", "船锚", "Sail", "Mast"]
INSERT = "<sql>INSERT INTO goods VALUES (${list.url}, ${list.price}, ${item.title})</sql>"


def example(site, name, *replacements, database=None):
    text = (ROOT / "data" / "tasks" / name).read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    if database:
        text = text.replace("sqlite:///collected.db", escape(database.typed_url))
    (site.folder / name).write_text(text.replace("https://example.org", site.url("")), "utf-8")
    return site.folder / name


def list_page(*numbers, following=None):
    rows = "".join(f'<li><a href="/item/{number}">item</a> <b>{number}.50</b></li>' for number in numbers)
    return f"<html><body><ul>{rows}</ul>" + (f'<a class="next" href="{following}">next</a>' if following else "")


class Shop:
    def __init__(self, site, database, *replacements, out="crawl"):
        self.site, self.database, self.out = site, database, out
        site.pages |= {f"/list/{n}": list_page(2 * n, 2 * n + 1, following=n + 1) for n in range(3)}
        site.pages |= {f"/item/{n}": page(n, title=title) for n, title in enumerate(TITLES)}
        self.file = example(site, "shop.xml", *replacements, database=database)

    def run(self, **options):
        return self.site.crawl(spider="task", file=self.file, out=self.out, **options)

    def rows(self):
        return self.database.sql("SELECT * FROM goods")

    def wanted(self, *numbers):
        return [(self.site.url(f"/item/{n}"), f"{n}.50", TITLES[n]) for n in numbers]

    @contextmanager
    def store(self):
        with open_store(self.out if "://" in self.out else self.site.folder / self.out) as crawl:
            yield crawl.tasks
