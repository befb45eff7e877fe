-- A tsvector forgets positions past 16,383, so it only finds candidates: phrases are checked in `title` and `body`.
CREATE TABLE search (url_id {key}, terms TSVECTOR NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL)
    WITH (toast_tuple_target = 256); -- narrow rows, since a search visits the row of every match
ALTER TABLE search ALTER title SET STORAGE MAIN;
CREATE INDEX search_by_term ON search USING gin (terms);
