"""Pipelines annotate, one commits, and only the last drops."""
