"""Runs one crawl on several scrapyd nodes. PostgreSQL coordinates the workers; this only starts and stops them."""
