"""Downloader and spider middlewares. `topicspider.defaults` gives their order."""
