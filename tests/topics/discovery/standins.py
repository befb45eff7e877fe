"""Local servers that answer as the documentation of SearXNG and of Brave says."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "BSA-secret-key"


class Engine:
    """`index(query)` gives all results' URLs. `refusals` are (status, headers) or None, one for each next request."""

    def __init__(self, index):
        self.index, self.refusals, self.asked, self.headers, self.url = index, [], [], [], ""

    def reply(self, path, query, headers):
        self.asked.append(query)
        self.headers.append(headers)
        refusal = self.refusals.pop(0) if self.refusals else None
        return (*refusal, "refused") if refusal else self.answer(path, query, headers)


class SearxngStandIn(Engine):
    unresponsive = ()

    def answer(self, path, query, headers):
        is_browser = "text/html" in headers["Accept"] and "gzip" in headers["Accept-Encoding"]
        if not (is_browser and headers["Accept-Language"]):  # the limiter
            return 429, {}, "Too Many Requests"
        if path != "/search" or query.get("format") != "json":
            return 200, {}, "<html>A search form</html>"
        first = (int(query.get("pageno", 1)) - 1) * 10
        found = [{"url": url, "title": "A page", "content": "Its start"} for url in self.index(query["q"])]
        return 200, {}, {"results": found[first : first + 10], "unresponsive_engines": self.unresponsive}


class BraveStandIn(Engine):
    def answer(self, path, query, headers):
        if headers.get("X-Subscription-Token") != KEY:
            return 422, {}, {"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}
        count, offset = int(query.get("count", 20)), int(query.get("offset", 0))
        if not (1 <= count <= 20 and 0 <= offset <= 9 and len(query["q"]) <= 400 and len(query["q"].split()) <= 50):
            return 422, {}, {"type": "ErrorResponse", "error": {"code": "VALIDATION"}}
        found = [{"url": url, "title": "Tom &amp; Jerry", "description": "Its start"} for url in self.index(query["q"])]
        content = {"query": {"more_results_available": len(found) > (offset + 1) * count}}
        if page := found[offset * count : (offset + 1) * count]:
            content["web"] = {"results": page}
        return 200, {}, content


@contextmanager
def serving(engine, host="127.0.0.1"):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            status, headers, content = engine.reply(parts.path, dict(parse_qsl(parts.query)), self.headers)
            body = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        engine.url = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield engine
        finally:
            server.shutdown()
