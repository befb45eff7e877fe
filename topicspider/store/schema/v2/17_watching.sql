-- What has happened to the collection's pages. Ids rise in the order of the commits, and subscriptions count by them.
CREATE TABLE changes (
    id {key},
    url_id BIGINT NOT NULL, -- of an article, its first page
    kind TEXT,              -- 'new', 'changed' or 'gone'; NULL once it has been taken back
    noticed_at {real} NOT NULL,
    edits TEXT              -- of a changed page: JSON pairs of a removed and an added paragraph
);
CREATE INDEX changes_by_page ON changes (url_id);
CREATE INDEX changes_by_time ON changes (noticed_at);

-- Subscriptions used to count by the index's revisions.
INSERT INTO changes
SELECT revision, url_id, CASE WHEN revision = first_revision THEN 'new' ELSE 'changed' END, changed_at, NULL
FROM search_facts JOIN pages USING (url_id);

ALTER TABLE subscriptions ADD COLUMN is_new_only INTEGER NOT NULL DEFAULT 0;
ALTER TABLE subscriptions ADD COLUMN is_by_meaning INTEGER NOT NULL DEFAULT 0;

-- What revisits have shown of a URL. The sums fade, so that recent visits count most.
CREATE TABLE visits (
    url_id {key},
    visited_at {real} NOT NULL,
    last_known_id BIGINT NOT NULL,           -- URLs with higher ids were found after the first revisit was planned
    changes {real} NOT NULL DEFAULT 0,       -- see analysis/changes/rates.py
    changed_time {real} NOT NULL DEFAULT 0,
    quiet_time {real} NOT NULL DEFAULT 0,
    streaks TEXT                             -- see analysis/changes/difference.py
);

-- When sitemaps and feeds say that a page was last modified.
CREATE TABLE listings (
    url_id {key},
    modified_at {real} NOT NULL,
    is_due INTEGER NOT NULL,                 -- the page has not been visited since that date moved
    false_alarms INTEGER NOT NULL DEFAULT 0  -- in a row
);
