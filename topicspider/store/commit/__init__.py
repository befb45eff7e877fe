"""Writes the outcomes of fetches."""
