-- See `title_key` in analysis/text/fingerprint.py. 0 goes with any title.
ALTER TABLE bands ADD COLUMN title_key INTEGER NOT NULL DEFAULT 0;
