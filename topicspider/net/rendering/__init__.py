"""Runs a page's scripts in Chromium. Imported only by a crawl that renders."""
