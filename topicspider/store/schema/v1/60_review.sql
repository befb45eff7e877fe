-- What each edit replaced, so that it can be undone. A subject is a page by its URL, or a task's record by its slot.
CREATE TABLE edit_history (
    id {key},
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    action TEXT NOT NULL,
    made_at {real} NOT NULL,
    earlier TEXT NOT NULL
);
CREATE INDEX edit_history_by_subject ON edit_history (subject, id);

-- The blocks that a person removed from one page or restored to it, as JSON from a block's mark to true or false.
CREATE TABLE page_crops (url_id {key}, choices TEXT NOT NULL);

-- A withdrawn rule stays until the pages that it touched have their text back.
CREATE TABLE crop_rules (
    id {key},
    host TEXT NOT NULL,
    kind TEXT NOT NULL,
    pattern TEXT NOT NULL,
    keeps INTEGER NOT NULL,
    sample TEXT NOT NULL,
    is_withdrawn INTEGER NOT NULL DEFAULT 0,
    is_applied INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX crop_rules_by_host ON crop_rules (host);

-- `crawl` is empty where the associate is in this one. Its title and address are kept to name it if it goes missing.
CREATE TABLE associations (
    id {key},
    owner_kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    crawl TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL
);
CREATE INDEX associations_by_owner ON associations (owner);

-- For the crawl tree, and for the latest pages of a crawl that is being watched.
CREATE INDEX urls_by_parent ON urls (parent_id) WHERE state = 2;
CREATE INDEX pages_by_fetch ON pages (fetched_at);
