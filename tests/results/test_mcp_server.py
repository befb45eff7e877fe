import asyncio
import json

import pytest

from tests.filling import address, edit, put
from tests.support import environment, prose, scrapy_command
from topicspider.analysis.extraction import extract
from topicspider.errors import UserError
from topicspider.store import open_store

mcp = pytest.importorskip("mcp")

LONG = f'<article><h1>Boats</h1>{prose(1, 30)}<h2 id="sand">On sand</h2><p>Let out <b>more</b> chain.</p></article>'


@pytest.fixture
def ask(store, out):
    from topicspider.results.mcp_server import make_server

    put(store, "manual", extract(LONG).text, html=LONG)
    for number in range(3):
        put(store, f"comet{number}", f"A comet, number {number}.", title="Comet " * 2000)

    async def call(name, arguments):
        async with mcp.Client(make_server(out)) as client:
            result = await client.call_tool(name, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda name, **arguments: asyncio.run(call(name, arguments))


def test_replies_are_bounded_and_paged(ask):
    first = ask("search", question="comet", limit=2)
    last = ask("search", question="comet", limit=2, offset=first["next_offset"])
    assert len({hit["url"] for hit in first["hits"] + last["hits"]}) == first["total"] == 3
    assert last["next_offset"] is None and len(json.dumps(first)) < 6000
    pieces, offset = [], 0
    while offset is not None:
        reply = ask("read_page", url=address("manual#sand"), offset=offset, length=5000)
        pieces, offset = [*pieces, reply["markdown"]], reply["next_offset"]
    assert len(pieces) > 1 and "".join(pieces) == extract(LONG).markdown
    assert ask("describe_crawl")["pages"] == {"kept": 4}


def test_the_main_sites_are_those_with_most_kept_pages(ask, store):
    for number in range(25):
        put(store, f"http://a{number}.org/")
    put(store, "http://a.org/", verdict="irrelevant")
    sites = ask("describe_crawl")["sites"]
    assert sites[0] == "example.org" and len(sites) == 20 and "a.org" not in sites
    assert ask("search", question="comet")["unindexed"] == 29


def test_what_cannot_be_answered_names_its_cause(ask, store):
    edit(store, put(store, "secret"), deleted=1)
    assert "did not keep" in ask("read_page", url=address("secret"))
    assert "has not fetched" in ask("read_page", url=address("other"))
    assert "has not fetched" in ask("read_page", url="no address")
    assert "not a date" in ask("search", question="comet", since="soon")
    assert "less than or equal to 20" in ask("search", question="comet", limit=500)


def test_changes_are_listed(ask, store):
    put(store, "left")
    store.runs.begin()
    put(store, "left", verdict="failed", status=404)
    put(store, "fresh")
    put(store, "comet0", "Another text.")
    changes = {one["url"]: one["change"] for one in ask("list_changes")["changes"]}
    assert changes == {address("left"): "gone", address("fresh"): "new", address("comet0"): "changed"}
    assert ask("list_changes", limit=1)["changes"][0]["added"][-1] == "Another text."
    assert ask("list_changes", limit=2)["next_offset"] == 2


def test_its_connection_cannot_write_or_upgrade(store, out):
    with open_store(out, read_only=True) as reader, pytest.raises(Exception, match="read-only"):
        reader.state.put("name", 1)
    store.db.execute("UPDATE schema_version SET version = 1")
    with pytest.raises(UserError, match="older format"):
        open_store(out, read_only=True)


@pytest.mark.parametrize("out", ["sqlite"], indirect=True)
def test_the_command_serves_the_sdks_client(ask, out):
    program, *words = scrapy_command("mcp", out)

    async def session():
        async with mcp.Client(mcp.StdioServerParameters(command=program, args=words, env=environment())) as client:
            return (await client.list_tools()).tools, await client.call_tool("search", {"question": "chain"})

    tools, found = asyncio.run(session())
    assert [tool.name for tool in tools] == ["search", "read_page", "list_changes", "describe_crawl"]
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert found.structured_content["hits"][0]["link"] == address("manual#sand")
