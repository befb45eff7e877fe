import sqlite3
from contextlib import closing

from tests.filling import put
from topicspider.store import open_store


def test_a_renamed_destination_is_sent_nothing_again(visitor, home):
    with open_store(home / "sky", create=True) as store:
        chosen = {"kind": "page", "id": put(store, "halley")}
    visitor.post("/crawls/sky/publish", chosen, database="shop.db", table="pages", name="Shop")
    with closing(sqlite3.connect(home / "tasks/shop.db")) as database:
        with database:
            database.execute("UPDATE pages SET title = 'as they changed it'")
        for typed, shown in [(" Web  <shop> & 店 ", "Web <shop> & 店"), ("", "shop")]:
            form = visitor.get("/tasks/shop").fields("form.card")
            assert visitor.post("/tasks/shop", form, name=typed).texts("h1") == [shown]
            assert shown in visitor.get("/tasks/").texts("h2")
            assert shown in visitor.get(f"/crawls/sky/pages/{chosen['id']}").texts("p.line > span")
            check = visitor.get("/crawls/sky/publish", **chosen)
            assert check.texts("#task option")[0].startswith(shown) and check.texts(".rows .pill") == ["Published"]
            visitor.post("/crawls/sky/publish", chosen, task="shop")
            assert database.execute("SELECT title FROM pages").fetchall() == [("as they changed it",)]
