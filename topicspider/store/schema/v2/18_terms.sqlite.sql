-- FTS5's own copy of the terms took a quarter of the file. Only removing a page needs them, so they are kept compressed.
DROP TABLE search;
CREATE VIRTUAL TABLE search USING fts5(title, body, content = '', tokenize = "ascii tokenchars '+#'");
CREATE TABLE search_terms (url_id {key}, title TEXT NOT NULL, compressed_body {bytes} NOT NULL);
