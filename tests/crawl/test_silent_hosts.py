import contextlib
import socket

from tests.support import page
from topicspider.store import open_store


def test_silent_hosts_take_neither_the_places_nor_the_pages_and_are_remembered(site, tmp_path):
    site.pages = {"/": page("home", *(f"/{n}" for n in range(9)))} | {f"/{n}": page(n) for n in range(9)}
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(20)]
        seeds = [f"http://127.0.0.1:{one.getsockname()[1]}/" for one in silent] + [site.url()]
        settings = {"CONCURRENT_REQUESTS": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 30, "DOWNLOAD_TIMEOUT": 600}
        result = site.crawl(settings, seeds=",".join(seeds), max_pages=8, out=tmp_path / "wide")
    assert len(site.paths()) == 8
    assert "Traceback" not in result.log
    with open_store(tmp_path / "wide") as store:
        assert store.db.value("SELECT count(*) FROM hosts WHERE silent = 1") == 20
