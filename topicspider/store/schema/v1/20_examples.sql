-- The texts of the pages that the user gave as examples. A folder is one source with many rows.
CREATE TABLE examples (id {key}, source TEXT NOT NULL, is_relevant INTEGER NOT NULL, text TEXT NOT NULL);
