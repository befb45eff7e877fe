-- A wall or a changed robots.txt has a host's pages looked up. See URLS_OF_HOST in store/frontier/urls.py.
CREATE INDEX urls_fetched ON urls (host_id) WHERE state IN (1, 2);

-- Each sitemap and feed of a revisit asks for these.
CREATE INDEX listings_due ON listings (url_id) WHERE is_due = 1;
