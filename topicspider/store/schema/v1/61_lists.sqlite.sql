-- A list filtered by a rare keyword reads this, and not every page. PostgreSQL scans the table as fast, and would
-- refuse so long an entry.
CREATE INDEX pages_with_keywords ON pages (verdict, score, url_id, matched);
