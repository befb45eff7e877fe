"""Reads pages in other processes, so that a fast crawl can use more than one core."""
