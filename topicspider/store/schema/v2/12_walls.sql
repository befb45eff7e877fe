-- An answer that a host gave in place of its pages, and a page by which to tell whether it still does.
CREATE TABLE walls (
    origin TEXT,
    answer TEXT,
    witness TEXT NOT NULL,
    since {real} NOT NULL,
    PRIMARY KEY (origin, answer)
);
