"""Brings records to the user's database."""
