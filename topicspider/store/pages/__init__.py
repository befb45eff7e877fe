"""What the crawl knows of each page."""
