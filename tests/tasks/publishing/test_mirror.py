"""The user's database follows the records."""

import random
from contextlib import suppress
from dataclasses import replace
from unittest.mock import Mock

import pytest

from tests.filling import address, put
from tests.tasks.newsroom import HOME, LIST, STORY, Killed, Newsroom
from topicspider.tasks.publishing.destination import SqlDestination, Unavailable
from topicspider.tasks.publishing.outbox import publish_pages, publish_waiting
from topicspider.tasks.publishing.sources import page_task, tasks_to_publish
from topicspider.tasks.review import list_records, record_rows
from topicspider.tasks.run.reading import TaskReply
from topicspider.tasks.spec.model import KEPT_KEYS, Key, Locator, Paging, TaskDatabase
from topicspider.tasks.spec.tables import table_of
from topicspider.tasks.spec.writer import task_xml

CREATE = "CREATE TABLE IF NOT EXISTS news (url TEXT, title TEXT)"
KEYED = "CREATE TABLE IF NOT EXISTS news (url TEXT PRIMARY KEY, title TEXT)"
INSERT = "INSERT INTO news VALUES (${list.url}, ${story.title})"
LOGIN = "<title>Sign in</title><h1>Sign in</h1><form><input name=user><input type=password name=word></form>"


@pytest.fixture
def newsroom(tmp_path):
    made = []

    def make(database, **options):
        made.append(Newsroom(tmp_path, database, **options))
        return made[-1]

    yield make
    for one in made:
        one.crawl.close()


def dying(monkeypatch, sends, commits):
    """Kills the run at a later delivery, just before or just after the database commits it."""
    send, left = SqlDestination.send, iter(range(sends))

    def send_and_die(self, *arguments):
        is_last = next(left, None) is None
        if commits or not is_last:
            send(self, *arguments)
        if is_last:
            raise Killed

    monkeypatch.setattr(SqlDestination, "send", send_and_die)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_edits_deletions_kills_and_runs_the_table_equals_the_records(
    newsroom, any_database, seed, monkeypatch, request
):
    out = request.getfixturevalue("postgresql_url") if seed == 1 and any_database.url.drivername == "sqlite" else None
    room, chance = newsroom(any_database, out=out), random.Random(seed)
    names, titles = ["a", "A", "b", "b?page=2", "c", "d"], ["10", "8", "Rope", "rope", "船锚 🚀"]
    deleted, edited = set(), {}
    room.post("a", "10")
    for step in range(1, 41):
        action = chance.choice(["post"] * 4 + ["drop", "fail", "edit", "delete", "kill", "kill", "stop", "run"])
        name = chance.choice(names)
        if action == "post":
            room.post(name, chance.choice(titles), f"{chance.randrange(3)} hours ago")
        elif action == "drop" and len(room.listed) > 1:
            room.listed.pop(name, None)
        elif action == "fail":
            room.titles.pop(name, None)
        elif action in ("edit", "delete") and "story.title" in getattr(room.records().get(name), "values", ()):
            deleted ^= {name} if action == "delete" else set()
            edited |= {name: f"Edit {step}"} if action == "edit" else {}
            room.edit(name, name in deleted, **({"title": edited[name]} if name in edited else {}))
        elif action in ("kill", "stop", "run"):
            with monkeypatch.context() as patch, suppress(Killed):
                if action == "kill":
                    dying(patch, chance.randrange(2), commits=chance.random() < 0.7)
                room.run(pages=chance.randrange(1, 4) if action == "stop" else None)
        if step % 10:
            continue
        room.run()
        room.run()  # the first may only have continued a stopped one
        publish_waiting(room.store, room.task, remove=True)
        records = room.records()
        assert len(records) == sum(room.store.records.counts().values())
        whole = {name: one.values for name, one in records.items() if one.values["story.title"] and name not in deleted}
        wanted = [(name, values["story.title"], values["list.when"]) for name, values in whole.items()]
        quoted = "`when`" if any_database.url.drivername.startswith("mysql") else '"when"'
        assert sorted(room.rows(f"title, {quoted}")) == sorted(wanted)
        for name in room.listed.keys() & room.titles.keys() - deleted:  # and the records equal the site
            assert (name, edited.get(name, room.titles[name]), room.listed[name]) in wanted
    report = room.run()
    assert "0 newly published" in report and "updated" not in report


@pytest.mark.parametrize("hashcode", [(), ("list.url",)])
@pytest.mark.parametrize(
    "statements",
    [
        (KEYED, f"{INSERT} ON CONFLICT (url) DO UPDATE SET title = excluded.title"),
        (KEYED, INSERT.replace("INSERT", "REPLACE")),
        (CREATE, "DELETE FROM news WHERE url = ${list.url} AND ${story.title} <> ''", INSERT),
        (),
    ],
)
def test_a_value_that_returns_is_published_and_so_is_an_edit(newsroom, sqlite_database, statements, hashcode):
    room = newsroom(sqlite_database, statements=statements, hashcode=hashcode)
    for hour, price in enumerate(["10", "8", "10", "8", "8"]):
        room.post("rope", price, f"{hour} hours ago")
        report = room.run()
        assert room.rows() == [("rope", price)]
    assert report.endswith("0 newly published." if statements else "1 updated.")
    assert room.edit("rope", title="9").state == "changed"
    assert room.run().endswith("0 newly published, 1 updated.") and room.rows() == [("rope", "9")]


def test_a_value_that_returns_after_a_stopped_run_is_published_without_a_hashcode(newsroom, sqlite_database):
    room = newsroom(sqlite_database, statements=(KEYED, INSERT.replace("INSERT", "REPLACE")))
    room.post("rope", "10", "Monday")
    room.run()
    room.post("rope", "8", "Tuesday")
    room.post("oar", "5")
    with pytest.raises(Killed):
        room.run(pages=2)
    assert room.rows() == [("rope", "8")]
    room.post("rope", "10", "Wednesday")
    room.run()
    assert sorted(room.rows()) == [("oar", "5"), ("rope", "10")]


@pytest.mark.parametrize("seed", range(4))
def test_an_upsert_without_a_hashcode_is_current_after_any_stopped_runs(newsroom, sqlite_database, seed):
    upsert = INSERT.replace("INSERT", "REPLACE").replace("story.title", "story.title" if seed % 2 else "list.when")
    room, chance = newsroom(sqlite_database, statements=(KEYED, upsert)), random.Random(seed)
    for step in range(8):
        for stop in range(chance.randrange(5)):
            room.post("rope", price := chance.choice("89"), price + chance.choice("ab") * (seed % 2))
            room.post("oar", "5", f"{step}.{stop}")  # so there is always a page left
            with suppress(Killed):
                room.run(pages=chance.choice([1, 2, 2]))
        room.run()  # ends the round, in which the row may have been read before
        room.post("rope", price := chance.choice("89"), price + "a" * (seed % 2))
        room.run()
        assert dict(room.rows())["rope"] == price
    assert room.run().endswith(" 0 newly published.")


def test_a_stopped_run_repeats_no_upsert_while_the_site_stays_the_same(newsroom, sqlite_database):
    room = newsroom(sqlite_database, statements=(KEYED, INSERT.replace("INSERT", "REPLACE")))
    for name in "abc":
        room.post(name, name)
    room.run()
    sqlite_database.sql("UPDATE news SET title = 'mine'")
    for pages in 2, 2, None, None:
        with suppress(Killed):
            room.run(pages=pages)
    assert {title for _, title in room.rows()} == {"mine"}


def test_readings_that_waited_for_the_database_arrive_in_the_order_of_the_site(newsroom, sqlite_database, monkeypatch):
    room = newsroom(sqlite_database, statements=(KEYED, "REPLACE INTO news VALUES (${list.url}, ${list.when})"))
    with monkeypatch.context() as patch:
        patch.setattr(SqlDestination, "connect", Mock(side_effect=Unavailable("it is down")))
        for price in "10", "8", "10":
            room.post("rope", "Rope", price)
            room.run()
    room.run()
    assert room.rows() == [("rope", "10")]


def test_a_plain_insert_beside_an_upsert_still_runs_once(newsroom, sqlite_database):
    log = ("CREATE TABLE IF NOT EXISTS log (title TEXT)", "INSERT INTO log VALUES (${story.title})")
    statements = (KEYED, INSERT.replace("INSERT", "REPLACE"), *log)
    room = newsroom(sqlite_database, statements=statements, hashcode=("list.url",))
    for price in "10", "8":
        room.post("rope", price)
        room.run()
    assert room.rows() == [("rope", "8")] and sqlite_database.sql("SELECT * FROM log") == [("10",)]


def test_a_row_and_its_page_are_one_record_in_lists_counts_search_and_export(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    for when in "8 hours ago", "9 hours ago":
        room.post("a", "Tides", when)
        room.post("b", "Winds", when)
        assert "2 records read" in room.run()
    assert room.store.records.counts() == {"published": 2}
    assert len(list_records(room.store, query="hours")) == 2 and not list_records(room.store, query="8 hours")
    assert [row["values"]["story.title"] for row in record_rows(room.store)] == ["Tides", "Winds"]
    assert room.edit("a", list_when="at noon").editable == ["list.url", "list.when", "story.title"]
    room.post("a", "Tides", "10 hours ago")
    room.run()
    assert room.rows('"when"') == [("a", "at noon"), ("b", "9 hours ago")]


def test_sibling_pages_are_one_record_with_their_row(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    room.post("a", "Tides")
    assert "1 record read" in room.run(task=replace(room.task, filters=(LIST, STORY, replace(STORY, id="other"))))
    room.edit("a", other_title="Neap")
    room.run()
    assert room.rows("title, story_title") == [("a", "Neap", "Tides")]


def test_a_new_key_gets_a_column_and_an_edited_link_keeps_its_row(newsroom, any_database):
    room = newsroom(any_database)
    room.post("old", "Old")
    room.run()
    room.listed.clear()
    room.post("new", "New")
    room.run()
    story = replace(STORY, keys=(*STORY.keys, Key("heading", Locator(css="h1"))))
    assert room.run(task=replace(room.task, filters=(LIST, story))).endswith("0 newly published, 1 updated.")
    room.edit("new", list_url=f"{HOME}newer")
    room.run()
    assert room.rows("heading") == [("newer", "New"), ("old", None)]


def test_a_table_of_the_users_is_filled_but_never_altered(newsroom, any_database):
    any_database.sql("CREATE TABLE news (url VARCHAR(99), title INTEGER, note TEXT)")
    room = newsroom(any_database)
    room.post("a", "10")
    room.run()
    assert "the table news has no column when" in room.records()["a"].error
    task = replace(room.task, filters=(replace(LIST, keys=LIST.keys[:1]), STORY))
    room.run(task=task)
    any_database.sql("UPDATE news SET note = 'mine'")
    room.post("a", "8")
    room.run()
    assert room.rows("title, note") == [("a", 8, "mine")]


@pytest.mark.parametrize("loss", ["DROP TABLE news", "DELETE FROM news"])
@pytest.mark.parametrize("statements", [(), (CREATE, INSERT)])
def test_an_emptied_destination_is_noticed_and_filled_again(newsroom, any_database, statements, loss):
    room = newsroom(any_database, statements=statements)
    room.post("a", "Tides")
    room.run()
    any_database.sql(loss)
    report = room.run()
    assert "--again" in report and report.endswith("1 missing from the database.") and not room.rows()
    publish_waiting(room.store, room.task, again=True)
    assert room.rows() == [("a", "Tides")] and "missing" not in room.run()


def test_a_task_that_is_made_again_doubles_nothing_in_a_table_with_a_reserved_name(newsroom, any_database, tmp_path):
    for out in "first", "second":
        room = newsroom(any_database, out=tmp_path / out)
        room.post("a", out)
        room.run(task=replace(room.task, database=replace(room.task.database, table="Order")))
    name = {"mysql": "`Order`"}.get(any_database.url.get_backend_name(), '"order"')
    assert any_database.sql(f"SELECT title FROM {name}") == [("second",)]


def test_other_identifying_keys_keep_rows_and_edits(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    room.post("a", "Tides", "noon")
    room.run()
    room.edit("a", title="Spring tides")
    room.listed = {"moved": "noon"}
    room.titles["moved"] = "Tides"
    room.run(task=replace(room.task, hashcode=("list.when",)))
    assert room.rows() == [("moved", "Spring tides")] and list(room.records()) == ["moved"]


@pytest.mark.parametrize("reply", [LOGIN, TaskReply(f"{HOME}a", target=f"{HOME}login?next=/a")])
def test_a_login_form_is_never_published_and_the_record_is_mended_later(newsroom, sqlite_database, reply):
    room = newsroom(sqlite_database, statements=(CREATE, INSERT), hashcode=("list.url",))
    room.post("a", "Tides")
    room.pages["a"] = reply
    assert "A login is needed" in room.run() and room.records()["a"].error == "a login is needed"
    room.listed = {"b": "now"}  # it has left the list meanwhile
    for _ in range(6):
        room.run()
    room.pages.clear()
    room.run()
    assert room.rows() == [("a", "Tides")] and room.records()["a"].state == "published"


def test_a_run_says_when_its_page_limit_cut_a_list_short(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    task = replace(room.task, filters=(replace(LIST, paging=Paging(Locator(css="p a"), 1)),))
    room.pages[""] = "<li><a href='/a'>A</a></li><p><a href='/older'>Older</a></p>"
    report = room.run(task=task)
    assert f"goes on at {HOME}older" in report and "the page limit cut 1 of the lists short" in report
    room.pages[""] = "<li><a href='/a'>A</a></li>"
    assert "short" not in room.run()


def forget_what_was_sent(store):
    """Leaves what the conversion of a crawl of 0.1.0 has: hashes alone."""
    for statement in (
        "DELETE FROM task_sent",
        "UPDATE task_hashes SET generation = NULL",
        "UPDATE tasks SET shape = NULL",
    ):
        store.db.execute(statement)


@pytest.mark.parametrize("statements", [(), (CREATE, INSERT)])
def test_links_that_were_published_without_their_fragments_get_no_second_row(newsroom, sqlite_database, statements):
    room = newsroom(sqlite_database, statements=statements, hashcode=("list.url",))
    room.post("a", "Tides")
    room.post("b", "Winds")
    room.run()
    room.edit("a", title="Spring tides")
    if statements:
        forget_what_was_sent(room.store)
    room.store.db.execute("UPDATE tasks SET bare_links_round = round")
    room.listed = {"a#top": "later", "b#end": "now", "b": "now"}
    room.run()
    assert room.records().keys() == room.listed.keys() and room.records()["a#top"].changes
    assert room.rows() == (
        [("a", "Tides"), ("b", "Winds")]
        if statements
        else [("a#top", "Spring tides"), ("b#end", "Winds"), ("b", "Winds")]
    )


@pytest.mark.parametrize("hashcode", [(), ("list.url",)])
def test_an_upsert_goes_on_with_the_rows_that_it_wrote_without_fragments(newsroom, sqlite_database, hashcode):
    upsert = f"{INSERT} ON CONFLICT (url) DO UPDATE SET title = excluded.title"
    room = newsroom(sqlite_database, statements=(KEYED, upsert), hashcode=hashcode)
    room.post("b", "Winds")
    for title in ("10", "8"):
        room.post("a", title)
        room.listed = {"a": "now", "b": "now"}
        room.run()
    forget_what_was_sent(room.store)
    room.store.db.execute("UPDATE tasks SET bare_links_round = round")
    for title in ("10", "7"):
        room.post("a", title)
        room.listed = {"a#top": "now", "b#end": "now"}
        room.run()
        assert room.rows() == [("a", title), ("b", "Winds")]


def test_a_table_takes_over_rows_whose_links_have_since_got_their_fragments(newsroom, sqlite_database):
    create = "CREATE TABLE IF NOT EXISTS news (title TEXT, url TEXT, [when] TEXT)"
    insert = "INSERT INTO news VALUES (${story.title}, ${list.url}, ${list.when})"
    room = newsroom(sqlite_database, statements=(create, insert), hashcode=("list.url",))
    room.post("a", "Tides")
    room.run()
    room.store.db.execute("UPDATE tasks SET bare_links_round = round")
    room.listed = {"a#top": "later"}
    room.run()
    room.listed = {"a#top": "still later"}
    report = room.run(task=replace(room.task, database=replace(room.task.database, statements=(), table="news")))
    assert room.rows() == [("a#top", "Tides")] and report.endswith("0 newly published, 1 updated.")


def test_a_page_is_not_published_before_its_verdict_is_settled(store, sqlite_database):
    task, unsettled = page_task(sqlite_database.typed_url), put(store, "unsettled")
    put(store, "settled")
    store.db.execute("INSERT INTO held_back (url_id) VALUES (?)", [unsettled])
    publish_waiting(store.tasks, task)
    [cause] = publish_pages(store.tasks, task, [address("unsettled")]).problems.values()
    assert "settled only when" in cause and sqlite_database.sql("SELECT title FROM pages") == [("settled",)]


def test_pages_that_a_plain_insert_published_are_taken_over_by_the_table(store, sqlite_database):
    ids, task = {name: put(store, name) for name in ("same", "edited", "deleted")}, page_task(sqlite_database.typed_url)
    keys = (*KEPT_KEYS, "associates")
    create = f"CREATE TABLE IF NOT EXISTS pages ({', '.join(f'{key} TEXT' for key in keys)})"
    insert = f"INSERT INTO pages ({', '.join(keys)}) VALUES ({', '.join(f'${{page.{key}}}' for key in keys)})"
    earlier = replace(task, database=TaskDatabase(task.database.url, (create, insert)))
    assert table_of(earlier) == "pages" and not table_of(replace(task, database=TaskDatabase("", (CREATE, insert))))
    publish_waiting(store.tasks, earlier)
    forget_what_was_sent(store)
    store.edits(ids["edited"]).change(0, "edit", title="Mended")
    outcome = publish_waiting(store.tasks, task)
    assert len(outcome.published) == 1
    store.edits(ids["deleted"]).change(0, "delete", deleted=1)
    assert len(publish_waiting(store.tasks, task, remove=True).removed) == 1
    assert sqlite_database.sql("SELECT url, title FROM pages") == [
        (address("edited"), "Mended"),
        (address("same"), "same"),
    ]


NAME, URL, WHEN = Key("name", Locator(css="b")), *LIST.keys


def run_list(room, keys, hashcode, *rows):
    """Each row is a link, a name and a date."""
    room.pages[""] = "".join("<li><a href='/{}'><b>{}</b></a><i>{}</i></li>".format(*row) for row in rows)
    return room.run(task=replace(room.task, filters=(replace(LIST, keys=keys),), hashcode=hashcode))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (((NAME,), ()), ((NAME, WHEN), ())),
        (((NAME,), ()), ((NAME, URL), ())),
        (((NAME, WHEN), ("list.name",)), ((NAME, WHEN, URL), ("list.url",))),
        (((NAME, WHEN), ("list.name",)), ((NAME, WHEN, URL), ("list.name", "list.url"))),
        (((URL, WHEN), ()), ((replace(URL, id="link"), WHEN), ())),
    ],
)
def test_a_change_of_keys_doubles_no_row(newsroom, sqlite_database, before, after):
    room = newsroom(sqlite_database)
    for hour, rules in enumerate([before, before, after, after, (after[0][::-1], after[1])]):
        when = f"{hour if rules[1] or len(before[0]) > 1 else 1} hours ago"
        run_list(room, *rules, ("a", "Tides", when), ("b", "Winds", when))
        assert room.store.records.counts() == {"published": 2}
        assert sqlite_database.sql("SELECT count(*) FROM news") == [(2,)]
    assert sqlite_database.sql(f"SELECT count([{after[0][-1].id}]) FROM news") == [(2,)]


def test_a_change_of_keys_overwrites_no_row_in_doubt(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    run_list(room, (NAME, WHEN), (), ("a", "Report", "2024-01-01"), ("b", "Report", "2024-01-08"), ("c", "Fog", ""))
    run_list(room, (NAME, WHEN, URL), (), ("d", "Report", "2024-01-15"), ("e", "Rain", ""))
    assert sqlite_database.sql("SELECT count(*) FROM news") == [(5,)]


def run_with_link(room, css, rows, default=None, below=(), hashcode=()):
    """Each row is a link's class, its address, a name and a date."""
    room.pages[""] = "".join("<li><a class={} href='/{}'></a><b>{}</b><i>{}</i></li>".format(*row) for row in rows)
    keys = (NAME, Key("url", Locator(css=css), "address", default), WHEN)
    room.titles |= {row[1]: row[1] for row in rows}
    return room.run(task=replace(room.task, filters=(replace(LIST, keys=keys), *below), hashcode=hashcode))


@pytest.mark.parametrize("default", [None, ""])
@pytest.mark.parametrize(("below", "hashcode"), [((), ()), ((STORY,), ()), ((STORY,), ("list.url",))])
def test_a_widened_key_completes_its_record(newsroom, sqlite_database, default, below, hashcode):
    room = newsroom(sqlite_database)
    for hour, css in enumerate([".x", ".x", "a", "a"]):
        rows = [("x", "a", "Tides", f"{hour} hours ago"), ("y", "b", "Winds", f"{hour // 2} hours ago")]
        run_with_link(room, css, rows, default, below, hashcode)
    assert room.store.records.counts() == {"published": 2}
    assert room.rows("name") == [("a", "Tides"), ("b", "Winds")]


@pytest.mark.parametrize(("default", "records"), [(None, 3), ("", 4)])
def test_a_widened_key_overwrites_no_row_in_doubt(newsroom, sqlite_database, default, records):
    room, rows = newsroom(sqlite_database), [("x", "a", "Tides", ""), ("y", "b", "Fog", ""), ("y", "c", "Fog", "")]
    for css in ".x", "a":
        run_with_link(room, css, rows, default)
    assert room.store.records.counts() == {"published": records}


def test_a_widened_key_leaves_the_record_of_a_row_that_has_gone(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    run_with_link(room, ".x", [("x", "a", "Tides", ""), ("y", "b", "Winds", "")])
    run_with_link(room, "a", [("x", "a", "Tides", ""), ("y", "c", "Fog", "")])
    assert room.store.records.counts() == {"published": 2, "incomplete": 1}


def test_a_run_counts_the_rows_that_a_key_misses(newsroom, sqlite_database):
    room = newsroom(sqlite_database)
    room.pages[""] = "<li><a href='/a'>A</a><i>now</i></li><li><a href='/b'>B</a></li><li>C</li>"
    report = room.run(task=replace(room.task, filters=(LIST,)))
    assert f"key list.when found nothing in 2 rows, such as 2 of the 3 on {HOME}" in report
    assert report.endswith("2 newly published, 1 row gave no record.")
    room.pages[""] = "<li><a href='/a'>A</a><i>now</i></li>"
    assert room.run() == "Task news: 1 record read, 0 newly published."


def test_a_removed_destination_does_not_stop_the_others(store, sqlite_database, tmp_path):
    task, file = page_task(sqlite_database.typed_url), tmp_path / "kept.xml"
    file.write_text(task_xml(task))
    store.tasks.note_file("gone", tmp_path / "gone.xml")
    store.tasks.note_file(task.id, file)
    assert [one.id for one in tasks_to_publish(store.tasks, None, None)] == [task.id]
