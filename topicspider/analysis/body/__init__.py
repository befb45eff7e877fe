"""A page's main text."""
