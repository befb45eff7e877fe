-- What a URL was queued as: see LeaseKind in items.py. NULL is a page.
ALTER TABLE urls ADD COLUMN kind TEXT;
UPDATE urls SET kind = 'sitemap' WHERE priority = -0.5;
