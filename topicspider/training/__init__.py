"""Fits the block classifier. `python -m topicspider.training --help` says how to run it."""
