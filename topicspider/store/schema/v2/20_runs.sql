-- See store/runs.py. From here on, `failure` is a stored message.
ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT 'crawl';
ALTER TABLE runs ADD COLUMN log TEXT;
ALTER TABLE runs ADD COLUMN counts TEXT;
