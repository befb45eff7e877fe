"""Makes each stored page's HTML its first reply. Of its headers, only the content type is known."""

import hashlib
import json

from topicspider.analysis.formats.compression import decompress
from topicspider.store.db.database import Database
from topicspider.store.state import State

_BATCH = (
    "SELECT url_id, changed_at, title, content_type, encoding, html FROM contents JOIN pages USING (url_id)"
    " WHERE url_id > ? ORDER BY url_id LIMIT 100"
)


def migrate(db: Database) -> None:
    is_site_spider = State(db).get("run", {}).get("spider", "topic") not in ("topic", "task")
    own_fields = "body text title author published source language images" if is_site_spider else None
    last_id = 0
    while rows := db.rows(_BATCH, [last_id]):
        for last_id, seen_at, title, content_type, encoding, html in rows:
            digest = hashlib.sha256(decompress(html)).hexdigest()[:32]
            headers = json.dumps([["Content-Type", content_type or "text/html"]])
            db.execute("INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO NOTHING", [digest, html])
            db.execute(
                "INSERT INTO replies VALUES (?, 1, ?, 200, ?, ?, NULL, ?, ?, NULL)",
                [last_id, seen_at, headers, digest, encoding, title],
            )
        db.execute(
            "INSERT INTO new_contents SELECT url_id, 1, NULL, ?, text FROM contents WHERE url_id <= ?",
            [own_fields, last_id],
        )
        db.execute("DELETE FROM contents WHERE url_id <= ?", [last_id])  # so that their room is used again
    db.execute("DROP TABLE contents")
    db.execute("ALTER TABLE new_contents RENAME TO contents")
