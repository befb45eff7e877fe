"""Downloader and spider middlewares. `topicspider.engine.defaults` gives their order."""
