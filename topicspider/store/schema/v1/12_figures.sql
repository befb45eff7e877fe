-- The harvest curve is redrawn while a crawl runs, and reads nothing but this.
CREATE INDEX pages_in_order ON pages (found_at, verdict, status);
