"""One file a command. Scrapy loads them all for every call, so heavy things are imported late."""
