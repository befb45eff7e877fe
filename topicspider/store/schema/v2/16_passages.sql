-- A kept page's passages and their vectors. The row goes when the page's text changes, and the indexer makes it again.
CREATE TABLE passages (
    url_id {key},
    serial BIGINT UNIQUE,    -- rises with every row that gets vectors; NULL without them
    version INTEGER,         -- of the reply that they were cut from
    vectors {bytes},         -- a row of signed bytes for each passage
    passages {bytes} NOT NULL -- JSON, compressed with Zstandard
);
