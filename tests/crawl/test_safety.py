"""Private addresses, TLS, proxies and replies without end."""

import gzip
import itertools
import select
import socket
import socketserver
import ssl
import threading
import time

import trustme

from tests.support import LOOPBACK, Reply, page


def test_a_private_host_is_contacted_only_if_it_was_named(site):
    by_name = site.url("/by-name").replace("127.0.0.1", "localhost")
    site.pages = {"/": page("home", site.url("/", 1), by_name), (1, "/"): page("inner"), "/by-name": page("named")}
    assert "private address" in site.crawl(scope="web").at("/", 1)["reason"]
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/sitemap.xml"]
    assert site.crawl(LOOPBACK, scope="web").has("inner", "named")


def test_certificates_are_checked(site):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    authority.cert_pem.write_to_path(trusted := site.folder / "authority.pem")
    site.serve(0, tls)
    site.pages = {"/": page("home")}
    by_name, trusting = site.url().replace("127.0.0.1", "localhost"), {"SSL_CERT_FILE": str(trusted)}
    assert "certificate" in site.crawl(seeds=by_name, fails=True).last_line
    assert "certificate" in site.crawl(out="wrong name", env=trusting, fails=True).last_line
    assert site.crawl(seeds=by_name, env=trusting).has("home")


def test_a_proxy_is_used_and_is_no_way_round_the_guard(site):
    inner = site.url("/", 2)
    site.pages = {(1, "http://far.invalid/"): page("far", inner)}
    result = site.crawl(seeds="http://far.invalid/", scope="web", env={"http_proxy": site.url("", 1), "no_proxy": ""})
    assert result.has("far")
    assert site.paths(1) == ["http://far.invalid/robots.txt", "http://far.invalid/", "http://far.invalid/sitemap.xml"]


def test_https_goes_through_a_proxys_tunnel_and_is_checked_there(site):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("*.far.invalid").configure_cert(tls)
    authority.cert_pem.write_to_path(trusted := site.folder / "authority.pem")
    site.serve(0, tls)
    site.pages = {"/": page("home")}

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(4096)
            with socket.create_connection(("127.0.0.1", int(site.url("").rpartition(":")[2]))) as far:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                ends = {self.request: far, far: self.request}
                while data := (ready := select.select(list(ends), [], [])[0][0]).recv(2**16):
                    ends[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        env = {"https_proxy": f"http://127.0.0.1:{proxy.server_address[1]}", "no_proxy": ""}
        seeds = "https://bücher.far.invalid/,https://other.invalid/"
        try:
            result = site.crawl(seeds=seeds, env=env | {"SSL_CERT_FILE": str(trusted)})
            useless = site.crawl(seeds=seeds, out="useless", env=env | {"SSL_CERT_FILE": "missing.pem"}, fails=True)
        finally:
            proxy.shutdown()
    assert result.has("home") and "certificate" in result.log
    assert {hit.headers["Host"] for hit in site.hits} == {"xn--bcher-kva.far.invalid"}
    assert "SSL_CERT_FILE" in useless.last_line


def test_bad_replies_end_with_a_reason(site):
    def drip():
        while True:
            yield b"<p>more</p>"
            time.sleep(0.2)

    site.pages = {
        "/": page("home", "/bomb", "/endless", "/drip", "/video", "/binary", "/short", "/garbled", "/empty", "/fine"),
        "/bomb": Reply(gzip.compress(b" " * 30 * 2**20), headers={"Content-Encoding": "gzip"}),
        "/endless": lambda hit: Reply(itertools.repeat(b"<p>more</p>" * 5000)),
        "/drip": lambda hit: Reply(drip()),
        "/video": lambda hit: Reply(drip(), type="video/mp4"),
        "/binary": Reply(b"PK\x03\x04" + bytes(range(256))),
        "/short": lambda hit: Reply(iter([b"<p>cut"]), headers={"Content-Length": 999}),
        "/garbled": Reply(b"not gzip at all", headers={"Content-Encoding": "gzip"}),
        "/empty": "",
        "/fine": page("fine"),
    }
    result = site.crawl({"DOWNLOAD_TIMEOUT": 8})
    reasons = {path: result.at(path)["reason"] for path in site.pages}
    assert reasons["/bomb"] == reasons["/endless"] == "larger than the limit of 10 MB"
    assert (reasons["/drip"], reasons["/short"]) == ("timed out", "the reply broke off")
    assert reasons["/video"] == "not a page: video/mp4"
    assert all(reasons[path] for path in ("/binary", "/garbled", "/empty"))
    assert result.has("fine")
    assert "Traceback" not in result.log
