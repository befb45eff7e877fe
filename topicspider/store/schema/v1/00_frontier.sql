CREATE TABLE state (name TEXT PRIMARY KEY, value {bytes} NOT NULL);

CREATE TABLE runs (
    id {key},
    started_at {real} NOT NULL,
    seen_at {real} NOT NULL,
    ended_at {real},
    outcome TEXT,
    failure TEXT
);

-- What scope=site covers: a host name with its subdomains, an IP address, or a folder's file: URL.
CREATE TABLE sites (id {key}, site TEXT NOT NULL UNIQUE);

CREATE TABLE hosts (
    id {key},
    origin TEXT NOT NULL UNIQUE,
    best {real},                         -- the highest priority among its queued URLs
    next_at {real} NOT NULL DEFAULT 0,   -- no request before this
    leased_at {real} NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0, -- in a row
    parked TEXT,                         -- why it is left alone until the next run
    robots_at {real},
    robots TEXT
);
CREATE INDEX hosts_by_best ON hosts (best DESC) WHERE best IS NOT NULL AND parked IS NULL;
CREATE INDEX hosts_by_wait ON hosts (leased_at) WHERE best IS NOT NULL AND parked IS NULL;

-- Every URL that the crawl has seen. `state` is explained in store/frontier.py.
CREATE TABLE urls (
    id {key},
    url TEXT NOT NULL UNIQUE,
    host_id BIGINT NOT NULL,
    state INTEGER NOT NULL,
    priority {real} NOT NULL DEFAULT 0,
    depth INTEGER NOT NULL,
    parent_id BIGINT,
    seed INTEGER NOT NULL DEFAULT 0,     -- 1: by a search or a seed's redirect; 2: named by the user
    suspect INTEGER NOT NULL DEFAULT 0,
    hops INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    moved_to BIGINT,                     -- the target of a permanent redirect
    anchor TEXT,
    evidence {bytes}
);
CREATE INDEX urls_queued ON urls (host_id, priority DESC, id) WHERE state = 0;
CREATE INDEX urls_seeds ON urls (seed) WHERE seed > 0;
CREATE INDEX urls_moved ON urls (moved_to) WHERE moved_to IS NOT NULL;

CREATE TABLE leases (url_id {key}, token BIGINT NOT NULL, expires_at {real} NOT NULL);

-- How many pages in a row a family of URLs has gone without anything new.
CREATE TABLE families (family TEXT PRIMARY KEY, fresh INTEGER NOT NULL, barren INTEGER NOT NULL);

CREATE TABLE edges (source_id BIGINT, target_id BIGINT, PRIMARY KEY (source_id, target_id)) {without_rowid};
CREATE INDEX edges_by_target ON edges (target_id);

CREATE TABLE ranks (url_id {key}, pagerank {real} NOT NULL);
