import pytest

from topicspider.errors import UserError
from topicspider.tasks.spec.restricted import parse_restricted

TASK = """<task><id>t</id><filters><filter><id>f</id><in>https://example.org/</in>
<keys><key><id>title</id><css>title</css></key></keys></filter></filters>
<database><url>{}</url><sqls><sql>INSERT INTO t VALUES (${{f.title}})</sql></sqls></database></task>"""


def test_the_machines_own_database_password_is_not_lent_to_a_typed_host(tmp_path, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "the crawl's own")
    assert parse_restricted(TASK.format("postgresql://me:typed@db.example.org/a"), tmp_path / "t.xml", tmp_path)
    with pytest.raises(UserError, match="password"):
        parse_restricted(TASK.format("postgresql://me@db.example.org/a"), tmp_path / "t.xml", tmp_path)
