"""A run of a crawl: its arguments, its plan, its scheduler and the state of each fetch."""
