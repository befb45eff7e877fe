"""Reads what people type into the console."""
