import json
import random
import shutil
import threading

from tests.support import LOOPBACK, ROOT, Reply, page, read_json_lines, redirect, scrapy, wait_until
from tests.tasks.shop import INSERT, Shop, example, list_page
from topicspider.store.runs import Runs
from topicspider.tasks.spec.loader import load_tasks, parse_tasks
from topicspider.tasks.spec.writer import task_xml, tasks_xml


def test_a_second_run_adds_only_what_is_new(site, any_database):
    shop = Shop(site, any_database)
    summary = "4 records read, 4 newly published, the page limit cut 1 of the lists short"
    assert shop.run().last_line == f"Task shop: {summary}."
    with shop.store() as store:
        assert Runs(store.db).latest()[0].message == summary
    assert shop.rows() == shop.wanted(0, 1, 2, 3)
    assert "/list/2" not in site.paths()
    site.pages["/list/0"] = list_page(5, 0, following=1)
    site.pages["/list/1"] = list_page(1, 2)
    shop.run()
    assert shop.rows() == shop.wanted(0, 1, 2, 3, 5)


def test_a_killed_run_continues_without_loss(site, sqlite_database, tmp_path):
    shop, killed = Shop(site, sqlite_database), threading.Event()
    site.pages["/item/3"] = lambda hit: killed.wait(60) and page(3, title="船锚")
    process = site.start(spider="task", file=shop.file)
    wait_until(lambda: "/item/3" in site.paths() and sqlite_database.sql("SELECT name FROM sqlite_master"))
    with shop.store() as store:
        wait_until(lambda: store.records.counts().get("published") == 3)
    process.kill()
    process.wait()
    killed.set()
    site.pages["/list/0"] = list_page(5)  # the list has moved on
    shop.run()
    assert shop.rows() == shop.wanted(0, 1, 2, 3, 5)
    assert site.paths().count("/item/0") == 1


def test_runs_with_a_budget_add_up_to_the_whole(site, sqlite_database, out):
    shop = Shop(site, sqlite_database, out=out)
    assert "left for the next run" in shop.run(max_pages=4).last_line
    shop.run(max_pages=5)
    assert shop.rows() == shop.wanted(0, 1, 2, 3)


def test_one_address_for_several_records_with_redirects_and_other_sites(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("<count>2</count>", ""))
    site.pages["/list/0"] = list_page(0, 1, following=1).replace("/item/1", "/item/0")
    site.pages["/list/1"] = list_page(2, 3, 4, following=2).replace("/item/2", "/item/0")
    site.pages["/list/2"] = redirect("/list/1")
    site.pages |= {
        "/item/3": redirect(site.url("/far", 1)),
        (1, "/far"): page(9, title="Far"),
        "/item/4": redirect("/item/0"),
    }
    shop.run(settings=LOOPBACK)
    assert [row[1:] for row in shop.rows()] == [
        ("0.50", "Rope"),
        ("1.50", "Rope"),
        ("2.50", "Rope"),
        ("3.50", "Far"),
        ("4.50", "Rope"),
    ]


def test_paging_ends_where_a_site_repeats_its_last_page(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("<count>2</count>", ""))
    del site.pages["/list/2"]
    site.pages["*"] = lambda hit: list_page(4, following=int(hit.path[6:]) + 1)
    shop.run()
    assert shop.rows() == shop.wanted(0, 1, 2, 3, 4)
    assert "/list/4" not in site.paths()


def test_time_counts_records_across_pages(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("<page><count>2</count>", "<time>3</time><page>"))
    shop.run()
    assert shop.rows() == shop.wanted(0, 1, 2)


def test_incomplete_records_are_reported_and_a_passing_fault_is_tried_again(site, sqlite_database):
    shop = Shop(site, sqlite_database)
    site.pages["/list/0"] = site.pages["/list/0"].replace("<b>0.50</b>", "")
    site.pages["/item/1"], kept = Reply("busy", 500), site.pages["/item/1"]
    del site.pages["/item/2"]
    log = shop.run(settings={"RETRY_TIMES": 0}).log
    assert f"{site.url('/item/0')} lacks list.price" in log and f"{site.url('/item/2')} lacks item.title" in log
    assert "HTTP 404" in log and shop.rows() == shop.wanted(3)
    site.pages |= {"/list/0": "<p>Sold out</p>", "/item/1": kept}
    shop.run()
    assert shop.rows() == shop.wanted(1, 3)
    listed = scrapy("task", "records", site.folder / "crawl", "--state", "incomplete").stdout.splitlines()
    assert sorted(json.loads(line)["missing"] for line in listed) == [["item.title"], ["list.price"]]


def test_siblings_join_and_a_hashed_parent_keeps_all_its_children(site, sqlite_database):
    sibling = (
        "<filter><id>tag</id><in>list.url</in><keys><key><id>name</id><css>em</css></key></keys></filter></filters>"
    )
    join = "<sql>INSERT INTO goods VALUES (${list.price}, ${item.title}, ${tag.name})</sql>"
    hashcode = "<hashcode>list.url</hashcode></task>"
    shop = Shop(site, sqlite_database, ("</filters>", sibling), (INSERT, join), ("</task>", hashcode))
    site.pages |= {"/list/0": list_page(0, 1), "/item/0": page(0, title="Rope", body="<em>long</em><em>hemp</em>")}
    assert "lacks tag.name" in shop.run().log
    site.pages["/list/0"] = site.pages["/list/0"].replace("0.50", "0.75")
    shop.run()
    assert shop.rows() == [("0.50", "Rope", "hemp"), ("0.50", "Rope", "long")]


def test_children_of_a_hashed_parent_are_known_by_their_values_and_a_lone_one_by_its_parent(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("<time>1</time>", ""), ("</task>", "<hashcode>list.url</hashcode></task>"))
    site.pages |= {"/list/0": list_page(0, 1), "/item/0": "<h1>old</h1>", "/item/1": "<h1>lone</h1>"}
    shop.run()
    site.pages |= {"/item/0": "<h1>new</h1><h1>old</h1>", "/item/1": "<h1>lone, reworded</h1>"}
    shop.run()
    site.pages["/item/0"] = "<h1>newest</h1><h1>new</h1>"
    shop.run()
    assert [title for _, _, title in shop.rows()] == ["new", "newest", "old", "lone"]


def test_a_refused_row_of_siblings_outlasts_their_page(site, sqlite_database):
    sibling = "<filter><id>tag</id><in>list.url</in><keys><key><id>name</id><css>em</css></key></keys></filter>"
    join = "<sql>INSERT INTO late VALUES (${item.title}, ${tag.name})</sql>"
    shop = Shop(site, sqlite_database, ("</filters>", sibling + "</filters>"), (INSERT, join))
    site.pages |= {"/list/0": list_page(0), "/item/0": "<h1>Rope</h1><em>hemp</em>"}
    shop.run(fails=True)
    del site.pages["/item/0"]
    shop.run(fails=True)
    sqlite_database.sql("CREATE TABLE late (title, tag)")
    shop.run()
    assert sqlite_database.sql("SELECT * FROM late") == [("Rope", "hemp")]


def test_a_start_address_that_moved_for_good_is_replaced(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("/list/0", "/old"))
    site.pages |= {"/old": redirect("/today", 301), "/today": redirect("/list/0", 302)}
    assert f"from now on {site.url('/today')} is read" in shop.run().log
    shop.run()
    assert (site.paths().count("/old"), site.paths().count("/today")) == (1, 2)
    assert shop.rows() == shop.wanted(0, 1, 2, 3)


def test_a_url_list_gives_the_start_addresses(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("https://example.org/list/0", "list:Shops"), ("<count>2", "<count>1"))
    (site.folder / "lists").mkdir()
    (site.folder / "lists/shops.txt").write_text(f"{site.url('/list/0')}\n{site.url('/list/2')}\n")
    shop.run()
    assert shop.rows() == shop.wanted(0, 1, 4, 5)


def test_a_run_that_cannot_do_its_job_names_the_cause(site, sqlite_database, closed_port):
    shop = Shop(site, sqlite_database, ("<sqls>", "<userpassword>${env:NO_SUCH}</userpassword><sqls>"))
    shop.file.write_text(
        shop.file.read_text("utf-8").replace("sqlite:///", f"mysql://127.0.0.1:{closed_port}/"), "utf-8"
    )
    assert "NO_SUCH" in shop.run(fails=True).last_line
    assert not site.hits
    shop = Shop(site, sqlite_database, ("/list/0", "/gone"))
    assert "/gone: HTTP 404" in shop.run(fails=True).last_line


def test_the_tasks_of_one_file_run_together_or_alone(site, sqlite_database):
    shop = Shop(site, sqlite_database, ("<count>2", "<count>1"))
    [first] = load_tasks(shop.file)
    [second] = parse_tasks(task_xml(first).replace(">shop<", ">other<").replace("/list/0", "/list/2"), shop.file)
    shop.file.write_text(tasks_xml([first, second]), "utf-8")
    shop.run(id="OTHER")
    assert shop.rows() == shop.wanted(4, 5)
    shop.run()
    assert shop.rows() == shop.wanted(0, 1, 4, 5)


def test_two_workers_publish_each_record_once(site, sqlite_database, postgresql_url):
    shop = Shop(site, sqlite_database, out=postgresql_url)
    workers = [site.start(spider="task", file=shop.file, out=postgresql_url) for _ in range(2)]
    assert [worker.wait(200) for worker in workers] == [0, 0], (site.folder / "crawl.log").read_text()
    assert shop.rows() == shop.wanted(0, 1, 2, 3)


def test_own_filter_and_publisher_classes(site):
    shutil.copy(ROOT / "data/tasks/stock_classes.py", site.folder)
    items = [{"name": "<Rope>", "count": 3}, {"name": "Oar"}]
    site.pages["/stock.json"] = Reply(json.dumps({"items": items}), type="text/plain")
    for _ in range(2):
        assert "lacks api.count" in site.crawl(spider="task", file=example(site, "stock.xml")).log
    assert read_json_lines(site.folder / "stock.jsonl") == [{"api.name": "<Rope>", "api.count": "3"}]


def test_try_prints_the_first_records_and_publishes_nothing(site, sqlite_database):
    shop = Shop(site, sqlite_database)
    done = scrapy("task", "try", shop.file, "-n", 2, "-s", "DOWNLOAD_DELAY=0", cwd=site.folder)
    assert done.returncode == 0, done.stderr
    assert "item.title  Rope" in done.stdout and "item.title  Oar" in done.stdout
    assert sorted(site.paths()) == ["/item/0", "/item/1", "/list/0"]
    assert [path.name for path in site.folder.iterdir()] == ["shop.xml"]


def test_a_suggested_task_runs(site, sqlite_database):
    rows = "".join(
        f'<li><a href="/item/{n}">The story of number {n}</a> <time>2024-05-0{n + 1}</time></li>' for n in range(6)
    )
    site.pages = {"/": f"<h1>Stories</h1><ul>{rows}</ul>"} | {
        f"/item/{n}": page(n, title=f"Story {n}") for n in range(6)
    }
    done = scrapy(
        "task", "suggest", site.url(), "--database", sqlite_database.typed_url, "-O", "new/t.xml", cwd=site.folder
    )
    assert done.returncode == 0, done.stderr
    site.crawl(spider="task", file="new/t.xml")
    assert sqlite_database.sql("SELECT url FROM records") == [(site.url(f"/item/{n}"),) for n in range(6)]


def test_a_task_logs_in(site, sqlite_database):
    login = "<url>https://example.org/login</url><username>ann</username><password>${env:SHOP}</password>"
    shop = Shop(site, sqlite_database, ("<filters>", f"<login>{login}</login><filters>"))
    members = dict(site.pages)
    form = '<form method="post"><input name="user"><input type="password" name="pw"><button>Log in</button></form>'

    def log_in(hit):
        is_right = {b"user=ann", b"pw=hunter2"} <= set(hit.body.split(b"&"))
        return redirect("/list/0", Set_Cookie="member=1") if is_right else form

    def guarded(hit):
        return members.get(hit.path) if "member=1" in hit.headers.get("Cookie", "") else redirect("/login")

    site.pages = {"/login": log_in, "*": guarded}
    result = shop.run(env={"SHOP": "hunter2"}, settings={"LOG_LEVEL": "DEBUG"})
    assert shop.rows() == shop.wanted(0, 1, 2, 3)
    assert "hunter2" not in result.log
    assert not any(b"hunter2" in path.read_bytes() for path in result.out.rglob("*") if path.is_file())


def test_an_address_that_is_too_long_fails_alone(site, sqlite_database, postgresql_url):
    shop = Shop(site, sqlite_database, out=postgresql_url)
    site.pages["/list/0"] = site.pages["/list/0"].replace("/item/0", "/item/" + random.Random(0).randbytes(2000).hex())
    assert "longer than 2083" in shop.run().log.replace(",", "")
    assert shop.rows() == shop.wanted(1, 2, 3)
