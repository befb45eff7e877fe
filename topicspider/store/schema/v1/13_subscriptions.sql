-- Revisions are those of search_facts.
CREATE TABLE subscriptions (
    id {key},
    uid TEXT NOT NULL,             -- random; the ids of its deliveries and feed entries derive from it
    token TEXT NOT NULL UNIQUE,    -- lets a feed reader see this feed, and nothing else
    query TEXT NOT NULL,
    kind TEXT NOT NULL,            -- 'feed', 'webhook' or 'email'
    target TEXT,                   -- a file, a URL or an address
    is_named INTEGER NOT NULL,     -- the target was typed on the command line
    every {real},                  -- seconds between deliveries; NULL: after each run
    created_at {real} NOT NULL,
    start_revision BIGINT NOT NULL,
    revision BIGINT NOT NULL,      -- all up to here is delivered, or in `pending`
    pending TEXT,                  -- the delivery that is sent again, unchanged, until it is accepted
    delivered INTEGER NOT NULL DEFAULT 0,
    caught_up_at {real},
    failures INTEGER NOT NULL DEFAULT 0,
    failed_at {real},
    error TEXT
);
