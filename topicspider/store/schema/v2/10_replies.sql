-- Bytes compressed with Zstandard, each stored once however many replies have them.
CREATE TABLE blobs (digest TEXT PRIMARY KEY, compressed {bytes} NOT NULL);

-- What each URL answered. A later visit adds a row if its answer differs. `body`, `converted` and `text` name blobs.
CREATE TABLE replies (
    url_id BIGINT,
    version INTEGER,
    fetched_at {real} NOT NULL, -- when it was first seen
    status INTEGER NOT NULL,
    headers TEXT NOT NULL,      -- JSON pairs
    body TEXT,                  -- NULL if it was not read
    converted TEXT,             -- the HTML that was made of a PDF or of plain text, or that a browser rendered
    encoding TEXT,              -- of the HTML
    title TEXT,
    text TEXT,                  -- what the page's text was, once `contents` has moved on to a later version
    PRIMARY KEY (url_id, version)
) {without_rowid};

-- The text of every page that was judged, kept or not. The next file fills it, and names it `contents`.
CREATE TABLE new_contents (
    url_id {key},
    version INTEGER NOT NULL DEFAULT 1, -- the reply that it was read from
    canonical TEXT,
    own_fields TEXT,                    -- see Outcome
    text TEXT NOT NULL
);
