import pytest

from topicspider.errors import UserError
from topicspider.tasks.spec.restricted import load_restricted

TASK = """<task><id>t</id><keywords>comet, tail</keywords><seeds>https://example.org/</seeds>
<filters><filter><id>f</id><in>https://example.org/</in><keys><key><id>a</id><css>a</css></key></keys></filter></filters>
<database><url>sqlite:///shop.db</url><userpassword>${env:TOPIC_SHOP}</userpassword>
<sqls><sql>CREATE TABLE IF NOT EXISTS a (a)</sql><sql>INSERT INTO a VALUES (${f.a})</sql></sqls></database></task>"""


@pytest.fixture
def load(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)

    def load(text):
        (folder / "task.xml").write_text(text)
        return load_restricted(folder / "task.xml", folder)

    return load


def test_an_ordinary_task_is_allowed(load):
    assert load(TASK)[0].id == "t"
    assert load(TASK.replace("sqlite:///shop.db", "postgresql://me@db.example/shop"))[0].id == "t"  # variable not set


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<keys>", "<class>mine.Reader</class><keys>", "<class>"),
        ("<sqls>", "<class>mine.Publisher</class><sqls>", "<class>"),
        ("TOPIC_SHOP", "HOME", "must start with TOPIC_"),
        ("shop.db", "../shop.db", "outside"),
        ("shop.db", "link/shop.db", "outside"),
        ("shop.db", "a/crawl.db", "own database"),
        ("shop.db", "file:shop.db?uri=true", "option uri"),
        ("sqlite:///shop.db", "mysql://me@db.example/shop?read_default_file=my.cnf", "option read_default_file"),
        ("sqlite:///shop.db", "postgresql:///shop", "host and user"),
        ("sqlite:///shop.db", "oracle://me@db.example/shop", "driver"),
        ("CREATE TABLE IF NOT EXISTS a (a)", "/* */ ATTACH '../other.db' AS other", "only write rows"),
        ("comet, tail", "../words.txt", "outside"),
        ("<seeds>https://example.org/", "<seeds>~", "outside"),
        ("<seeds>https://example.org/", "<seeds>https://example.org/, file:///srv/pages", "file:"),
        ("<seeds>", "<search>index:../other</search><seeds>", "outside"),
    ],
)
def test_what_reaches_beyond_the_folder_is_refused(load, old, new, cause):
    with pytest.raises(UserError, match=cause):
        load(TASK.replace(old, new))
