"""The saved pages as a web archive."""

import re
from datetime import UTC, datetime
from http.client import responses as status_names
from io import BytesIO
from typing import IO, Any

from warcio import StatusAndHeaders, WARCWriter

from topicspider import __version__
from topicspider.items import Reply
from topicspider.results.exports.source import Source
from topicspider.store.pages.replies import Replies, Version

_ABOUT = {
    "software": f"topicspider/{__version__}",
    "format": "WARC File Format 1.0",
    "description": "Cookies and credentials are left out of the HTTP headers, and bodies are stored unpacked.",
}
_OF_THE_TRANSFER = ("content-length", "transfer-encoding")


def compressed(source: Source, file: IO[bytes]) -> int:
    return _write(source, WARCWriter(file, gzip=True))


def plain(source: Source, file: IO[bytes]) -> int:
    return _write(source, WARCWriter(file, gzip=False))


def _write(source: Source, writer: WARCWriter) -> int:
    count = 0
    writer.write_record(writer.create_warcinfo_record(None, _ABOUT))
    for record in source.fetched_pages():
        replies = source.store.replies
        versions = [version for version in replies.versions(record["id"]) if version.has_text]
        for version in versions:
            _write_version(writer, record["url"], replies, version)
        if versions and record["change"] == "gone":
            fields = f"change: gone\r\nreason: {' '.join(str(record['reason']).split())}\r\n".encode()
            _write_record(writer, record["url"], "metadata", fields, {}, warc_content_type="application/warc-fields")
        count += bool(versions)
    return count


def _write_version(writer: WARCWriter, url: str, replies: Replies, version: Version) -> None:
    about = {"WARC-Date": f"{datetime.fromtimestamp(version.fetched_at, UTC):%Y-%m-%dT%H:%M:%SZ}"}
    reply = replies.sent(version)
    if url.startswith("file:"):
        kind, options = "resource", {"warc_content_type": dict(reply.headers).get("Content-Type", "text/html")}
    else:
        kind, options = "response", {"http_headers": _http_headers(reply)}
    original = _write_record(writer, url, kind, reply.body or b"", about, **options)
    if converted := replies.converted(version):
        html, encoding = converted
        about["WARC-Refers-To"] = original.rec_headers.get_header("WARC-Record-ID")
        _write_record(writer, url, "conversion", html, about, warc_content_type=f"text/html; charset={encoding}")


def _write_record(writer: WARCWriter, url: str, kind: str, body: bytes, about: dict[str, str], **options: Any) -> Any:
    record = writer.create_warc_record(url, kind, BytesIO(body), len(body), warc_headers_dict=dict(about), **options)
    writer.write_record(record)
    return record


def _http_headers(reply: Reply) -> StatusAndHeaders:
    headers = [
        (name, re.sub(r"[\0-\x1f]", " ", value))
        for name, value in reply.headers
        if name.lower() not in _OF_THE_TRANSFER
    ]
    headers.append(("Content-Length", str(len(reply.body or b""))))
    return StatusAndHeaders(f"{reply.status} {status_names.get(reply.status, '')}", headers, protocol="HTTP/1.1")
