-- 1 for a host that gave no answer when it was last asked. Its `best` is lowered: see store/frontier/hosts.py.
ALTER TABLE hosts ADD COLUMN silent INTEGER NOT NULL DEFAULT 0;
