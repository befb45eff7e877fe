"""Spiders for single sites. `scrapy genspider NAME URL` adds one."""
