"""Crawling and reading crawls from Python. The package's own `__init__` offers these names."""
