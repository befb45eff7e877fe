"""A page's parse: its blocks, links and limits."""
