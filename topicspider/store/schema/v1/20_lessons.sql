-- What the latest fetches taught about links. Every worker reads them all, and so learns from the others.
CREATE TABLE lessons (
    id {key},
    topic INTEGER NOT NULL,
    lesson {bytes} NOT NULL
);
