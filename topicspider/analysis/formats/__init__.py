"""Replies and files that are not HTML."""
