-- What a search filters by, for each page that is or was in the index.
CREATE TABLE search_facts (
    url_id {key},
    revision BIGINT NOT NULL UNIQUE, -- rises with every new or changed page, in the order of the commits
    first_revision BIGINT NOT NULL,
    digest BIGINT,                   -- of the title and the text; NULL once the page has left the index
    host TEXT NOT NULL,              -- with a dot in front
    language TEXT,
    published TEXT,
    length INTEGER NOT NULL          -- in terms
);
