-- One outcome for every URL that was fetched or refused. Lists are JSON.
CREATE TABLE pages (
    url_id {key},
    verdict TEXT NOT NULL,
    reason TEXT,
    same_as_id BIGINT,
    retry TEXT,                 -- when it is fetched again: see store/pages.py
    status INTEGER,
    score {real},
    found_at {real} NOT NULL,   -- first fetched
    fetched_at {real} NOT NULL,
    changed_at {real} NOT NULL, -- when its text last differed
    change TEXT,                -- what a revisit found: 'changed' or 'gone'
    digest TEXT,
    etag TEXT,
    last_modified TEXT,
    link_count INTEGER,
    image_count INTEGER,
    title TEXT,
    author TEXT,
    published TEXT,
    source TEXT,
    language TEXT,
    matched TEXT,
    keywords TEXT,
    images TEXT,
    extra TEXT,
    detail TEXT
);
CREATE UNIQUE INDEX pages_kept_once ON pages (digest) WHERE verdict = 'kept';
CREATE INDEX pages_by_score ON pages (verdict, score);
CREATE INDEX pages_by_original ON pages (same_as_id) WHERE same_as_id IS NOT NULL;
CREATE INDEX pages_to_retry ON pages (retry) WHERE retry IS NOT NULL;

-- Kept pages and the parts of articles. `html` is compressed with Zstandard.
CREATE TABLE contents (url_id {key}, content_type TEXT, encoding TEXT NOT NULL, text TEXT NOT NULL, html {bytes} NOT NULL);

CREATE TABLE bands (band BIGINT, url_id BIGINT, PRIMARY KEY (band, url_id)) {without_rowid};

-- The pages of an article that runs over several, each with its own text.
CREATE TABLE parts (url_id {key}, next_id BIGINT UNIQUE, is_relevant INTEGER NOT NULL, text TEXT NOT NULL);

-- A person's corrections, which no fetch overwrites. NULL leaves the crawl's value.
CREATE TABLE edits (
    url_id {key},
    version INTEGER NOT NULL DEFAULT 0,
    label TEXT, -- 'kept' or 'irrelevant'
    deleted INTEGER NOT NULL DEFAULT 0,
    title TEXT,
    author TEXT,
    published TEXT,
    source TEXT,
    language TEXT,
    text TEXT
);

-- What users see: outcomes with the edits applied. An edit to '' makes a field unknown.
CREATE VIEW records AS
SELECT
    p.url_id AS id,
    u.url,
    CASE WHEN e.deleted = 1 THEN 'skipped' WHEN p.verdict = 'kept' THEN coalesce(e.label, 'kept') ELSE p.verdict END
        AS verdict,
    CASE WHEN e.deleted = 1 THEN 'deleted in review'
         WHEN p.verdict = 'kept' AND e.label = 'irrelevant' THEN 'marked irrelevant in review'
         ELSE p.reason END AS reason,
    original.url AS same_as,
    p.score,
    p.matched,
    nullif(coalesce(e.title, p.title), '') AS title,
    CASE WHEN p.verdict = 'kept' AND coalesce(e.deleted, 0) = 0 AND coalesce(e.label, 'kept') = 'kept'
         THEN coalesce(e.text, c.text) END AS text,
    nullif(coalesce(e.author, p.author), '') AS author,
    nullif(coalesce(e.published, p.published), '') AS published,
    nullif(coalesce(e.source, p.source), '') AS source,
    nullif(coalesce(e.language, p.language), '') AS language,
    p.keywords,
    p.images,
    parent.url AS parent,
    u.depth,
    p.link_count,
    p.image_count,
    r.pagerank,
    p.status,
    p.change,
    p.found_at,
    p.fetched_at,
    p.changed_at,
    p.extra,
    p.detail,
    p.verdict AS crawl_verdict,
    e.label,
    u.host_id
FROM pages p
JOIN urls u ON u.id = p.url_id
LEFT JOIN edits e ON e.url_id = p.url_id
LEFT JOIN contents c ON c.url_id = p.url_id
LEFT JOIN ranks r ON r.url_id = p.url_id
LEFT JOIN urls original ON original.id = p.same_as_id
LEFT JOIN urls parent ON parent.id = u.parent_id;
