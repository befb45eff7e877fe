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
            db.execute("UPDATE contents SET html = ? WHERE url_id = ?", [b"", last_id])  # so its room is used again
    if State(db).get("run", {}).get("spider", "topic") not in ("topic", "task"):
        db.execute("UPDATE contents SET own_fields = 'body text title author published source language images'")
    for column in ("html", "content_type", "encoding"):
        db.execute(f"ALTER TABLE contents DROP COLUMN {column}")
