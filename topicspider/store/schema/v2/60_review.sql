-- A page's text as a person wrote it, in Markdown; what they started from; and what crops and the site have made of it.
CREATE TABLE page_rewrites (url_id {key}, basis TEXT NOT NULL, written TEXT NOT NULL, markdown TEXT NOT NULL);

-- The run reads this with its next heartbeat.
ALTER TABLE runs ADD COLUMN is_asked_to_stop INTEGER NOT NULL DEFAULT 0;
