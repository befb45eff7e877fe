"""The download, against a stand-in hub."""

import hashlib
import logging
import random
import ssl
import threading
import time

import certifi
import huggingface_hub.constants
import pytest
import trustme

from tests.support import Reply, free_port, wait_until
from topicspider.analysis.embeddings import hub, loading, models
from topicspider.errors import UserError

REVISION = models.REVISIONS[models.ENGLISH]
WEIGHTS = random.Random(0).randbytes(300_000)


class StandIn:
    """Has the same bytes under every name. `send` makes the body of a reply from the bytes that were asked for."""

    def __init__(self, site):
        self.starts, self.honours_ranges, self.send = [], True, lambda rest: [rest]
        site.pages["*"] = self.reply

    def reply(self, hit):
        headers = {"X-Repo-Commit": REVISION, "X-Linked-Etag": hashlib.sha256(WEIGHTS).hexdigest()}
        if hit.method == "HEAD":
            return Reply(WEIGHTS, headers=headers)
        start = int(hit.headers.get("Range", "bytes=0-")[6:-1]) * self.honours_ranges
        self.starts.append(start)
        return Reply(iter(self.send(WEIGHTS[start:])), 206 if start else 200, headers=headers)


@pytest.fixture
def stand_in(site, tmp_path, monkeypatch):
    point_at(site.url(""), tmp_path, monkeypatch)
    return StandIn(site)


def point_at(address, folder, monkeypatch):
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(folder / "hub"))


def fetch():
    return (models.download_of(models.ENGLISH).fetch("model.onnx") / "model.onnx").read_bytes()


def test_a_line_that_keeps_breaking_gives_the_whole_file_of_the_pinned_revision(stand_in, site, monkeypatch, caplog):
    monkeypatch.setattr(hub, "_BETWEEN_REPORTS", 0)
    stand_in.send = lambda rest: [rest[:100_000]]
    with caplog.at_level(logging.INFO, "topicspider"):
        assert fetch() == WEIGHTS
    assert stand_in.starts == [0, 100_000, 200_000]
    assert all(REVISION in hit.path for hit in site.hits)
    assert "s left" in caplog.text


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_the_next_run_goes_on_where_the_last_one_ended(stand_in, tmp_path, honours_ranges):
    stand_in.send = lambda rest: [rest[:120_000] if len(rest) == len(WEIGHTS) else b""]
    with pytest.raises(hub.HubError, match="broke off at 40%"):
        fetch()
    stand_in.send, stand_in.honours_ranges = lambda rest: [rest], honours_ranges
    assert fetch() == WEIGHTS
    assert stand_in.starts[-1] == 120_000 * honours_ranges
    assert not list(tmp_path.rglob("*.part"))


def test_a_damaged_file_is_not_kept(stand_in):
    stand_in.send = lambda rest: [rest[::-1]]
    with pytest.raises(hub.HubError, match="damaged"):
        fetch()
    stand_in.send = lambda rest: [rest]
    assert fetch() == WEIGHTS


def test_a_hub_out_of_reach_names_the_way_to_a_mirror(tmp_path, monkeypatch):
    point_at(f"http://127.0.0.1:{free_port()}", tmp_path, monkeypatch)
    with pytest.raises(UserError, match="HF_ENDPOINT"):
        models.load_model(models.ENGLISH)


def test_a_slow_download_is_awaited_only_by_a_crawl_that_needs_it(stand_in, monkeypatch, caplog):
    monkeypatch.setattr(loading, "_TO_KNOW_THE_SPEED", 0)
    is_over = threading.Event()

    def trickle(rest):
        time.sleep(0.05)
        yield rest[:100]
        is_over.wait()
        yield rest[100:]

    stand_in.send = trickle
    load = loading.Loading(models.ENGLISH, [], "links are ranked worse")
    load.start()
    wait_until(lambda: load._download.seconds_left, 20)
    assert load.is_worth_waiting_for(is_needed=True)
    assert not load.is_worth_waiting_for()
    is_over.set()
    load.join()
    assert caplog.text.count("slow to arrive") == 1


def test_a_public_hub_stays_trusted_beside_ssl_cert_file(site, tmp_path, monkeypatch):
    public, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    public.issue_cert("127.0.0.1").configure_cert(tls)
    public.cert_pem.write_to_path(tmp_path / "public.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "own.pem")
    monkeypatch.setattr(certifi, "where", lambda: str(tmp_path / "public.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    site.serve(0, tls)
    StandIn(site)
    point_at(site.url(""), tmp_path, monkeypatch)
    assert fetch() == WEIGHTS
