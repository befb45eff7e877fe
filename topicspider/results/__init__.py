"""Getting things out of a crawl."""
