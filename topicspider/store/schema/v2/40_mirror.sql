-- A row of task_records is one reading of a record. Readings of one record share its identity; one is not replaced.
ALTER TABLE task_records RENAME COLUMN identity TO digest;
ALTER TABLE task_records ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE task_records ADD COLUMN is_replaced INTEGER NOT NULL DEFAULT 0;
UPDATE task_records SET identity = slot;
CREATE INDEX task_records_by_identity ON task_records (identity);
UPDATE task_records SET is_replaced = 1 WHERE EXISTS (
    SELECT 1 FROM task_records later
    WHERE later.identity = task_records.identity AND later.round > task_records.round AND later.problem IS NULL
);

-- `shape` is a digest of the settings that identities and states were worked out for.
ALTER TABLE tasks ADD COLUMN shape TEXT;
ALTER TABLE tasks ADD COLUMN begun_at {real} NOT NULL DEFAULT 0;
-- Links were stored without their fragments until this round.
ALTER TABLE tasks ADD COLUMN bare_links_round INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET bare_links_round = round;

-- The first round with the present filters.
ALTER TABLE tasks ADD COLUMN rules_round INTEGER NOT NULL DEFAULT 0;

-- A generation begins with each round, and again when a run that continues a round finds other rows on a start page.
ALTER TABLE tasks ADD COLUMN generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN continues_generation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE task_records ADD COLUMN generation INTEGER NOT NULL DEFAULT 0;
UPDATE tasks SET generation = round;
UPDATE task_records SET generation = round;
-- The latest one whose records had the hash.
ALTER TABLE task_hashes ADD COLUMN generation INTEGER;

-- What each destination was last sent of each record. A destination is known by a digest, never by its address.
CREATE TABLE task_sent (
    destination TEXT NOT NULL,
    identity TEXT NOT NULL,
    content TEXT NOT NULL,
    row_keys TEXT NOT NULL,
    PRIMARY KEY (destination, identity)
) {without_rowid};
CREATE INDEX task_sent_by_identity ON task_sent (identity);
