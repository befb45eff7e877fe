"""The URLs that a crawl has seen, and whose turn it is."""
