-- A round is one reading of a task's pages. A run that is stopped or killed leaves its round to the next run.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    file TEXT,
    digest TEXT,
    round INTEGER NOT NULL DEFAULT 0,
    is_open INTEGER NOT NULL DEFAULT 0
);

-- Start addresses that have moved for good.
CREATE TABLE task_moves (task TEXT, address TEXT, target TEXT NOT NULL, PRIMARY KEY (task, address));

-- An address that a task wants read, and for whom. The columns are explained in store/task_inputs.py.
CREATE TABLE task_inputs (
    id {key},
    task TEXT NOT NULL,
    round INTEGER NOT NULL,
    kind TEXT NOT NULL,
    filter TEXT NOT NULL,
    address TEXT NOT NULL,
    record_id BIGINT NOT NULL,
    root_id BIGINT NOT NULL,
    key TEXT NOT NULL,
    origin TEXT NOT NULL,
    page_number INTEGER NOT NULL,
    taken INTEGER NOT NULL,
    url TEXT NOT NULL,
    hops INTEGER NOT NULL,
    moved_to TEXT,
    state TEXT NOT NULL,
    problem TEXT,
    setbacks INTEGER NOT NULL,
    digest TEXT,
    result TEXT,
    UNIQUE (record_id, address, task, filter, key, kind)
);
CREATE INDEX task_inputs_pending ON task_inputs (url) WHERE state = 'pending';
CREATE INDEX task_inputs_pending_by_root ON task_inputs (root_id) WHERE state = 'pending';
CREATE INDEX task_inputs_done ON task_inputs (address, round) WHERE state = 'done' AND key <> '';
CREATE INDEX task_inputs_by_digest ON task_inputs (digest) WHERE digest IS NOT NULL;

-- Those whose state is 'waiting', 'sending' or 'refused' are the outbox. See store/task_records.py.
CREATE TABLE task_records (
    id {key},
    task TEXT NOT NULL,
    filter TEXT NOT NULL,
    identity TEXT NOT NULL UNIQUE,
    slot TEXT NOT NULL,
    parent_id BIGINT NOT NULL,
    root_id BIGINT NOT NULL,
    url TEXT NOT NULL,
    position INTEGER NOT NULL,
    round INTEGER NOT NULL,
    stage INTEGER NOT NULL,
    state TEXT NOT NULL,
    problem TEXT,
    error TEXT,
    seen_at {real} NOT NULL,
    published_at {real},
    missing TEXT NOT NULL,
    found TEXT NOT NULL,
    joined TEXT NOT NULL,
    localised TEXT NOT NULL
);
CREATE INDEX task_records_unsettled ON task_records (task, stage, id) WHERE stage < 2;
CREATE INDEX task_records_by_state ON task_records (state, id);
CREATE INDEX task_records_by_parent ON task_records (parent_id, filter, round);
CREATE INDEX task_records_by_slot ON task_records (slot, round);

CREATE TABLE task_words (record_id {key}, words TEXT NOT NULL);

-- A person's corrections, as JSON from key to value. No run overwrites them.
CREATE TABLE task_edits (slot TEXT PRIMARY KEY, version INTEGER NOT NULL, deleted INTEGER NOT NULL, changes TEXT NOT NULL);

-- The hashes of the statements that have run.
CREATE TABLE task_hashes (hash TEXT PRIMARY KEY) {without_rowid};
