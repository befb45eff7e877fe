"""Scrapy's cookies, without the download of a public suffix list."""

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract

# Scrapy has no setting for this. The list that comes with tldextract does as well.
cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


class Cookies(cookies.CookiesMiddleware):
    pass
