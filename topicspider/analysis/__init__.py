"""What can be learned from a page or a URL alone. Nothing here imports Scrapy or touches the store."""
