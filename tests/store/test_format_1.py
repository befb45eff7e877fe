"""What commit 0a7d6a4 stored still opens, and continues.

The files in `format_1/` were made by that commit itself, once on SQLite and once on PostgreSQL, against the site of
`serve` below. It crawled with `-a keywords=comet -a threshold=0.1 -a max_pages=9`, delivered a subscription to a
webhook, and edited three pages. In a second store it ran TASK with
`-a max_pages=3`, which left the round open. Each file holds the rows of every table, with bytes in
Base64, and what `export --all` wrote. They cannot be made again by today's code, so never change them.
"""

import base64
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support import LOOPBACK, Reply, page, prose, read_json_lines, redirect, scrapy
from topicspider.items import VERDICTS
from topicspider.results.exports import export
from topicspider.search import search
from topicspider.store import DATABASE_FILE, is_shared, open_store
from topicspider.store.db.migrations import SCHEMA, migrate
from topicspider.store.db.sqlite import Sqlite
from topicspider.wording import reasons

PORT = 20761  # stored addresses and hashes hold it
HOSTS = {"sqlite": 70, "postgresql": 72}  # so that both can be served at once
SECRET = {"TOPIC_WEBHOOK_SECRET": "only a test"}
TASK = """<task><id>shop</id><filters>
<filter><id>list</id><in>{start}</in><keys><key><id>url</id><css>li a</css></key></keys></filter>
<filter><id>item</id><in>list.url</in><keys><key><id>title</id><css>h1</css></key></keys></filter>
</filters><database><url>sqlite:///goods.db</url><sqls>
<sql>INSERT INTO goods VALUES (${{item.title}})</sql>
</sqls></database></task>"""


def serve(site, host, goods=("lost", "lamp", "lens")):
    site.serve(host, port=PORT)
    site.serve(host + 1, port=PORT)
    busy = site.url("/busy", host + 1)

    def comet(key, *links):
        return page(key, *links, title=f"The comet {key}", body=f"<p>A comet was seen at {key}.</p>")

    pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
        "/": comet("home", "/a", "/copy", "/moved", "/private", "/gone", "/story", "/b", "/c", "/bread", busy),
        "/copy": comet("a"),
        "/bread": page("bread", "/later/1", "/later/2"),
        "/moved": redirect("/a", 301),
        "/story": comet("story").replace("</body>", '<a rel="next" href="/story?page=2">Next page</a></body>'),
        "/story?page=2": comet("story").replace(prose("story"), prose("its end")),
        "/hook": Reply(),
        "/shop": "<ul>" + "".join(f'<li><a href="/goods/{name}">{name}</a></li>' for name in goods) + "</ul>",
    }
    pages |= {f"/{key}": comet(key) for key in ("a", "b", "c", "later/1", "later/2")}
    pages |= {f"/goods/{name}": page(name, title=name) for name in goods if name != "lost"}
    site.pages = {(host, path): reply for path, reply in pages.items()}
    site.pages[host + 1, "/busy"] = Reply("", 503, headers={"Retry-After": 3600})
    (site.folder / "shop.xml").write_text(TASK.format(start=site.url("/shop", host)))
    with closing(sqlite3.connect(site.folder / "goods.db")) as destination:
        destination.execute("CREATE TABLE goods (title TEXT)")


def restore(out, tables):
    """Makes a store of format 1 with these rows."""
    if is_shared(out):
        from topicspider.store.db.postgresql import Postgresql

        db = Postgresql(out, out, 0)
    else:
        Path(out).mkdir()
        db = Sqlite(Path(out, DATABASE_FILE))
    with closing(db), db.transaction():
        migrate(db, latest=1)
        for table, rows in tables.items():
            for row in rows:
                values = [base64.b64decode(one["base64"]) if isinstance(one, dict) else one for one in row.values()]
                db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


def stored(out, name):
    dialect = "postgresql" if is_shared(out) else "sqlite"
    data = json.loads((Path(__file__).parent / "format_1" / f"{name}.{dialect}.json").read_text("utf-8"))
    restore(out, data["tables"])
    return HOSTS[dialect], data["exported"]


def test_a_crawl_and_a_task_open_whole_and_continue_without_fetching_or_publishing_anything_again(site, out):
    host, exported = stored(out, "crawl")
    serve(site, host, goods=("lost", "lamp", "lens", "tripod"))
    with open_store(out) as store:
        export(store, site.folder / "all.jsonl", everything=True)
        assert [hit.url for hit in search(store, "corrected").hits] == [site.url("/b", host)]
        [parked] = store.hosts.parked().values()
    records = read_json_lines(site.folder / "all.jsonl")
    assert [{name: new[name] for name in old} for old, new in zip(exported, records, strict=True)] == exported
    assert {record["verdict"] for record in records} == set(VERDICTS)
    assert all(record["reason_code"] not in (None, "other") for record in records if record["reason"])
    assert (parked.code, parked) == ("long_pause", "HTTP 503 Service Unavailable; it asks for a pause of 60 minutes")

    continued = site.crawl(LOOPBACK, out=out, env=SECRET, seeds=None, keywords=None)
    assert sorted(site.paths(host)) == ["/hook", "/later/1", "/later/2"]
    [delivery] = [hit.body.decode() for hit in site.hits if hit.path == "/hook"]
    assert [one["url"] for one in continued.kept() if f'"{one["url"]}"' in delivery and "later" not in one["url"]] == []
    assert "/later/1" in delivery
    assert (continued.at("/b", host)["title"], continued.at("/c", host)["reason_code"]) == ("Corrected", "deleted")

    out, site.hits[:] = f"{out}#shop" if is_shared(out) else f"{out}-shop", []
    exported = stored(out, "task")[1]
    listed = scrapy("task", "records", out, "-O", "records.jsonl", cwd=site.folder)
    assert read_json_lines(site.folder / "records.jsonl") == exported[2:], listed.stderr  # two rows go with their pages
    with open_store(out) as store:
        failed = [*store.tasks.inputs.failures("shop", 1), *store.tasks.records.newest(states=["incomplete"])]
    assert [one.problem.code for one in failed] == ["http_error"] * 2
    site.crawl(LOOPBACK, out=out, spider="task", file="shop.xml")
    assert set(site.paths(host)) - {"/shop", "/goods/tripod"} == {"/goods/lens"}
    site.crawl(LOOPBACK, out=out, spider="task", file="shop.xml")  # a new round reads every page
    with closing(sqlite3.connect(site.folder / "goods.db")) as destination:
        assert destination.execute("SELECT title FROM goods").fetchall() == [("lens",), ("tripod",)]


OLD_REASONS = {
    "timed out": "timed_out",
    "timed out twice": "other",
    "HTTP 301": "http_redirect",
    "HTTP 404 Not Found": "http_error",
    "HTTP 520": "http_error",
    "HTTP 0404": "other",
    "its score of 1e-05 is below the threshold of 0.5": "irrelevant_score",
    "its score of 1.50 is below the threshold of 2": "other",
    "larger than the limit of 1.2.3 MB": "other",
    "the page has more than 1,000,000 tags": "too_many_tags",
    "not a page: a .zip file": "file_ending",
    "not a page: no content type": "no_content_type",
    "not a page: image/png": "other_type",
    "8 failures in a row, the last: OSError: {x}": "failing_host",
    "dropped by a pipeline: 太短\n": "dropped",
    "dropped by a pipeline: ": "other",
    "prices raised sharply": "other",
    "no_text": "other",
    "": "other",
}


def pages_with(words):
    times = dict.fromkeys(("found_at", "fetched_at", "changed_at"), 0)
    return {"pages": [{"url_id": n, "verdict": "skipped", "reason": one} | times for n, one in enumerate(words)]}


def reasons_in(out):
    with open_store(out) as store:
        return [reasons.load_reason(one) for one in store.db.column("SELECT reason FROM pages ORDER BY url_id")]


def test_old_reasons_get_their_codes_and_keep_their_words(out):
    words = list(OLD_REASONS) * 60  # more than one batch
    restore(out, pages_with(words))
    assert [(reason, reason.code) for reason in reasons_in(out)] == [(one, OLD_REASONS[one]) for one in words]


def test_every_old_wording_is_known_even_after_todays_has_changed(tmp_path, monkeypatch):
    class Sample(dict):
        def __missing__(self, name):
            is_text = name in [
                "address",
                "cause",
                "ending",
                "error",
                "filter",
                "name",
                "pattern",
                "phrase",
                "source",
                "target",
                "text",
                "trouble",
                "type",
                "words",
            ]
            return "a.b" if is_text else 301

    wordings = dict(line.split(" ", 1) for line in (SCHEMA / "v2/02_reasons.txt").read_text().splitlines()[1:])
    restore(str(tmp_path / "crawl"), pages_with(template.format_map(Sample()) for template in wordings.values()))
    monkeypatch.setattr(reasons, "WORDING", {code: f"Now: {words}" for code, words in reasons.WORDING.items()})
    assert [reason.code for reason in reasons_in(tmp_path / "crawl")] == list(wordings)


def test_pages_of_format_1_are_found_by_the_stems_of_their_language(out):
    dialect = "postgresql" if is_shared(out) else "sqlite"
    tables = json.loads((Path(__file__).parent / "format_1" / f"crawl.{dialect}.json").read_text("utf-8"))["tables"]
    edit = next(row for row in tables["edits"] if "corrected" in row.get("title", "").lower())
    edit |= {"text": "Die Leuchttürme, у маяка, 舊燈塔", "language": "de"}
    restore(out, tables)
    with open_store(out) as store:
        assert [hit.id for hit in search(store, "Leuchtturm маяк 灯塔").hits] == [edit["url_id"]]
        assert store.index.latest_revision() == max(row["revision"] for row in tables["search_facts"])
