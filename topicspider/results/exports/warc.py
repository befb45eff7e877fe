"""The saved pages as a web archive."""

import re
from datetime import UTC, datetime
from io import BytesIO
from typing import IO, Any

from warcio import StatusAndHeaders, WARCWriter

from topicspider import __version__
from topicspider.results.exports.source import Source
from topicspider.store.pages.records import StoredReply

_ABOUT = {
    "software": f"topicspider/{__version__}",
    "format": "WARC File Format 1.0",
    "description": "HTTP headers are rebuilt from what the crawl stored. PDF and plain text were converted to HTML.",
}


def compressed(source: Source, file: IO[bytes]) -> int:
    return _write(source, WARCWriter(file, gzip=True))


def plain(source: Source, file: IO[bytes]) -> int:
    return _write(source, WARCWriter(file, gzip=False))


def _write(source: Source, writer: WARCWriter) -> int:
    count = 0
    writer.write_record(writer.create_warcinfo_record(None, _ABOUT))
    for record in source.fetched_pages():
        if content := source.store.pages.content(record["id"]):
            writer.write_record(_warc_record(writer, record, content))
            count += 1
    return count


def _warc_record(writer: WARCWriter, record: dict[str, Any], content: StoredReply) -> Any:
    content_type = re.sub(r"[^ -~]", "", content.content_type or "") or "text/html"
    last_seen = record["changed_at"] if record["change"] == "gone" else record["fetched_at"]
    options = {
        "payload": BytesIO(content.body),
        "length": len(content.body),
        "warc_headers_dict": {"WARC-Date": f"{datetime.fromtimestamp(last_seen, UTC):%Y-%m-%dT%H:%M:%SZ}"},
    }
    if record["url"].startswith("file:"):
        return writer.create_warc_record(record["url"], "resource", warc_content_type=content_type, **options)
    headers = [("Content-Type", content_type), ("Content-Length", str(len(content.body)))]
    reply = StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1")
    return writer.create_warc_record(record["url"], "response", http_headers=reply, **options)
