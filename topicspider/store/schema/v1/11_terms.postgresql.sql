-- A tsvector forgets positions past 16,383, so it only finds candidates: phrases are checked in `title` and `body`.
CREATE TABLE search (url_id {key}, terms TSVECTOR NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX search_by_term ON search USING gin (terms);
