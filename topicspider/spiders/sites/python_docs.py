"""The reference of Python's standard library: one record a module."""

from topicspider.spiders.site import SiteSpider


class PythonDocsSpider(SiteSpider):
    name = "python_docs"
    seeds = ["https://docs.python.org/3/library/index.html"]
    allow = [r"/library/"]
    keep = [r"/library/(?!index\.html)"]
    fields = {
        "title": lambda response: response.css("div.body h1").xpath("normalize-space()").get("").rstrip("¶"),
        "module": "h1 code.py-mod",
        "source_code": "//p[strong = 'Source code:']/a/@href",
        "functions": ["dl.py.function > dt::attr(id)"],
    }
