"""A small web on loopback addresses, and the product's commands run against it."""

import contextlib
import json
import os
import random
import socket
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from topicspider.results.exports.records import public
from topicspider.store import may_exist, open_store

ROOT = Path(__file__).parent.parent
FULL_SPEED = {
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "TOPIC_MODEL": "none",
}
LOOPBACK = {"TOPIC_ALLOW_NETWORKS": "127.0.0.0/8"}

_WORDS = {
    "who": "ferryman baker teacher mayor farmer weaver doctor miller sailor printer gardener tailor mason clerk",
    "did": "repaired painted measured described sold carried cleaned borrowed counted admired moved opened found",
    "how": "old narrow heavy green wooden broken quiet northern borrowed small famous unusual spare painted",
    "what": "bridge ledger wagon lantern orchard harbour staircase barrel cottage map bell gate mill fence boat",
    "when": "harvest storm election wedding winter holiday auction flood journey market festival inspection",
}


def sentence(chance):
    def word(kind):
        return chance.choice(_WORDS[kind].split())

    return (
        f"The {word('who')} {word('did')} the {word('how')} {word('what')} before the {word('when')}, and"
        f" a {word('who')} later {word('did')} the {word('what')} that stood near the {word('how')} {word('what')}."
    )


def prose(key, paragraphs=3):
    """Paragraphs that are the same for one key and differ between keys."""
    chance = random.Random(str(key))
    return "".join(f"<p>{' '.join(sentence(chance) for _ in range(3))}</p>\n" for _ in range(paragraphs))


def mark(key):
    """The first sentence of `prose(key)`."""
    return sentence(random.Random(str(key)))


def page(key, *links, head="", body="", title=None):
    menu = " ".join(f'<a href="{link}">see {number}</a>' for number, link in enumerate(links))
    return (
        f"<!doctype html><html><head><title>{title or f'Notes on {key}'}</title>{head}</head><body><nav>{menu}</nav>"
        f"<article><h1>{title or 'Notes'}</h1>{prose(key)}{body}</article></body></html>"
    )


@dataclass
class Hit:
    host: int
    method: str
    path: str
    headers: Message
    body: bytes
    at: float


@dataclass
class Reply:
    """A `body` that is an iterator of bytes is streamed."""

    body: object = ""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


def redirect(to, status=302, **headers):
    return Reply("", status, headers={"Location": to} | {name.replace("_", "-"): headers[name] for name in headers})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def environment(extra=None):
    """Lets the product run from any folder."""
    return os.environ | {"PYTHONPATH": str(ROOT), "SCRAPY_SETTINGS_MODULE": "topicspider.settings"} | (extra or {})


def scrapy_command(*words):
    return [sys.executable, "-m", "scrapy", *map(str, words)]


def scrapy(*words, cwd=ROOT, env=None):
    """Runs a command to its end. The result has `returncode`, `stdout` and `stderr`."""
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 300, "stdin": subprocess.DEVNULL}
    return subprocess.run(scrapy_command(*words), cwd=cwd, env=environment(env), **options)


@dataclass
class Result:
    site: "Site"
    out: Path | str
    status: int
    log: str
    pages: list

    @property
    def last_line(self):
        return self.log.strip().splitlines()[-1]

    def at(self, path, host=0):
        [record] = [one for one in self.pages if one["url"] == self.site.url(path, host)]
        return record

    def kept(self):
        return [one for one in self.pages if one["verdict"] == "kept"]

    def has(self, *keys):
        """Whether the text of `page(key)` was kept for every key."""
        text = "\n".join(one["text"] for one in self.kept())
        return all(mark(key) in text for key in keys)

    def edges(self):
        with open_store(self.out) as store:
            return sorted(
                tuple(url.removeprefix(self.site.url("")) for url in pair) for pair in store.links.url_pairs()
            )


class Site:
    """Serves `pages` on 127.0.0.1 (host 0), 127.0.0.2 (host 1) and so on.

    A key is a path, a (host, path) pair, or "*" for the rest. A value is HTML, a Reply, or a function of the Hit.
    """

    def __init__(self, folder):
        self.folder, self.pages, self.hits = folder, {}, []
        self._servers = {}

    def url(self, path="/", host=0):
        if host not in self._servers:
            self.serve(host)
        address, port = self._servers[host].server_address
        return f"{self._servers[host].scheme}://{address}:{port}{path}"

    def serve(self, host, tls=None, port=0):
        try:
            server = self._servers[host] = _Server((f"127.0.0.{host + 1}", port), _Handler)
        except OSError:
            import pytest

            pytest.skip(f"this machine has no loopback address 127.0.0.{host + 1}")
        server.site, server.host, server.scheme = self, host, "https" if tls else "http"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        for server in self._servers.values():
            server.shutdown()
            server.server_close()

    def paths(self, host=0):
        """What was asked for, in order, but for robots.txt and a vain guess at a sitemap."""
        aside = {"/robots.txt"} | ({"/sitemap.xml"} - set(self.pages))
        return [hit.path for hit in self.hits if hit.host == host and hit.path not in aside]

    def crawl_words(self, settings=None, spider="topic", out="crawl", **arguments):
        """Starts at "/" and keeps every page, unless told otherwise. An argument that is None is left out."""
        if spider == "topic":
            topic = {} if "keywords" in arguments else {"keywords": "notes", "threshold": 0}
            arguments = {"seeds": self.url()} | topic | arguments
        arguments["out"] = self._out(out)
        words = ["crawl", spider]
        for flag, values in (("-a", arguments), ("-s", FULL_SPEED | (settings or {}))):
            words += [word for name, value in values.items() if value is not None for word in (flag, f"{name}={value}")]
        return words

    def crawl(self, settings=None, out="crawl", fails=False, env=None, options=(), **arguments):
        done = scrapy(*self.crawl_words(settings, out=out, **arguments), *options, cwd=self.folder, env=env)
        assert bool(done.returncode) == fails, done.stderr
        return Result(self, self._out(out), done.returncode, done.stderr, self.records(out))

    def start(self, settings=None, **arguments):
        """Starts a crawl and returns its process, whose output goes to crawl.log."""
        with (self.folder / "crawl.log").open("ab") as log:
            command = scrapy_command(*self.crawl_words(settings, **arguments))
            return subprocess.Popen(command, cwd=self.folder, env=environment(), stdout=log, stderr=log)

    def records(self, out="crawl"):
        if not may_exist(self._out(out)):
            return []
        with open_store(self._out(out)) as store:
            return [public(record) for record in store.pages.records(kept_only=False)]

    def _out(self, out):
        return out if "://" in str(out) else self.folder / out

    def _reply(self, hit):
        keys = [path if hit.host == 0 else (hit.host, path) for path in (hit.path, urlsplit(hit.path).path)]
        keys += ["*"] * (hit.path != "/robots.txt")
        found = next((self.pages[key] for key in keys if key in self.pages), None)
        found = found(hit) if callable(found) else found
        return Reply(found) if isinstance(found, str) else found or Reply("not found", 404, "text/plain")


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):  # without the base class's reverse DNS look-up
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a crawler may hang up at any moment
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        hit = Hit(self.server.host, self.command, self.path, self.headers, sent, time.monotonic())
        self.server.site.hits.append(hit)
        reply = self.server.site._reply(hit)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in ({"Content-Type": reply.type} | length | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        with contextlib.suppress(OSError):
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_HEAD = do_GET

    def log_message(self, *args):
        pass
