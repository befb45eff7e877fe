import pytest

from tests.support import LOOPBACK, Reply, mark, page, prose, read_json_lines, redirect

FEED = ["-o", "items.jsonl"]


def dict_items(site):
    return [item for item in read_json_lines(site.folder / "items.jsonl") if "verdict" not in item]


@pytest.mark.parametrize("base", ["SiteSpider", "TopicSpider"])
def test_declared_rules_and_fields_join_the_engine(site, project, base):
    project.spiders(f"""
        class Own({base}):
            name = "own"
            seeds = [HOME]
            deny = ["/print/"]
            keep = ["/story/"]
            fields = {{"title": "p.head", "published": "i", "tags": ["a.tag"], "odd": lambda r: r.css("b")[0].get()}}
        """)
    marked = '<p class="head">The <b>real</b> title</p><i>3 March 2021</i><a class="tag">sky</a><a class="tag">sea</a>'
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /story/closed", type="text/plain"),
        "/": page("home", "/story/1", "/story/copy", "/old", "/print/1", "/story/closed"),
        "/story/1": page(1, body=marked),
        "/story/copy": page(1, body=marked),
        "/old": '<meta http-equiv="refresh" content="0; url=/story/2">',
        "/story/2": page(2, title="Its own title"),
    }
    result = project.crawl(options=FEED)
    first, second = sorted(result.kept(), key=lambda record: record["title"], reverse=True)
    assert (first["title"], first["published"], first["tags"]) == ("The real title", "2021-03-03", ["sky", "sea"])
    assert (second["title"], second["tags"], second["odd"]) == ("Its own title", [], None)
    assert "keep pattern" in result.at("/")["reason"]
    assert not {"/print/1", "/story/closed"} & set(site.paths())
    assert sorted(len(item["tags"]) for item in read_json_lines(site.folder / "items.jsonl")) == [0, 2]


def test_keywords_count_in_the_chosen_text(site, project):
    project.spiders("""
        class Own(SiteSpider):
            name = "own"
            seeds = [HOME]
            keywords = ["comet"]
            fields = {"text": "footer"}
        """)
    comets = "<p>The comet has a long tail, and the comet returns in spring, as every comet does.</p>"
    site.pages = {
        "/": page("home", "/other") + f"<footer>{comets}</footer>",
        "/other": page("other", body=comets * 3) + f"<footer>{prose('foot')}</footer>",
    }
    result = project.crawl()
    assert result.at("/")["text"].startswith("The comet")
    assert result.at("/other")["verdict"] == "irrelevant"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fields = {'title': 'h1[['}", "fields: title: 'h1[[' is not a selector"),
        ("keep = ['(']", "keep: '(' is not a regular expression"),
        ("seeds = None", "own has nowhere to start"),
    ],
)
def test_a_mistake_is_named_before_anything_is_fetched(site, project, line, message):
    project.spiders(f"class Own(SiteSpider):\n name = 'own'\n seeds = [HOME]\n {line}")
    assert message in project.crawl(fails=True).last_line
    assert not site.hits


def test_callbacks_outlast_the_budget_of_a_run(site, project, out):
    project.spiders("""
        class Own(SiteSpider):
            name = "own"
            follows_links = False

            async def start(self):
                yield scrapy.Request(HOME + "/list", self.parse_list, dont_filter=True)

            def parse_list(self, response):
                for number, path in enumerate(response.json()):
                    yield response.follow(path, self.parse_thing, cb_kwargs={"number": number}, meta=response.meta)
                yield scrapy.Request(OTHER, self.parse_thing, cb_kwargs={"number": -1})
                yield response.follow("/plain")

            def parse_thing(self, response, number):
                yield {"number": number, "title": response.css("title::text").get()}
        """)
    site.pages = {
        "/list": Reply('["/0", "/1", "/2", "/old", "/missing"]', type="application/json"),
        "/old": redirect("/3"),
        "/plain": page("plain"),
    } | {f"/{n}": page(n, "/unasked") for n in range(4)}
    project.crawl(out=out, max_pages=3, options=FEED)
    assert len([path for path in site.paths() if path != "/old"]) == 3
    result = project.crawl(LOOPBACK, out=out, options=FEED)
    assert sorted((item["number"], item["title"]) for item in dict_items(site)) == [
        (n, f"Notes on {n}") for n in range(4)
    ]
    assert result.has(0, 1, 2, 3, "plain")
    assert result.at("/missing")["verdict"] == "failed"
    assert sorted(site.paths()) == ["/0", "/1", "/2", "/3", "/list", "/missing", "/old", "/plain"]
    assert not site.paths(1)
    assert "Traceback" not in result.log


def test_requests_that_cannot_be_stored_obey_the_rules_and_the_budget(site, project):
    project.spiders("""
        class Own(SiteSpider):
            name = "own"
            seeds = [HOME]
            deny = ["/denied"]

            def parse(self, response):
                for url in (OTHER, "/away", "/closed", "/denied"):
                    yield response.follow(url, self.parse_answer, headers={"X-Key": "secret-key"})
                yield scrapy.FormRequest(HOME + "/find", formdata={"n": "0"}, callback=self.parse_answer)

            def parse_answer(self, response):
                yield {"answer": response.text}
                yield scrapy.FormRequest(HOME + "/find", formdata={"n": response.text}, callback=self.parse_answer)
        """)
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /closed", type="text/plain"),
        "/": page("home"),
        "/away": redirect(site.url("/", 1)),
        "/find": lambda hit: str(int(hit.body[2:]) + 1),
    }
    result = project.crawl(LOOPBACK, max_pages=8, options=FEED)
    assert result.has("home")
    assert set(site.paths()) == {"/", "/away", "/find"}
    assert len(dict_items(site)) == site.paths().count("/find") == 6
    assert not site.paths(1)
    assert "max_pages was reached" in result.log
    assert "Traceback" not in result.log
    assert b"secret-key" not in (result.out / "crawl.db").read_bytes()


def test_an_overridden_parse_sees_only_pages_and_may_build_its_item(site, project):
    project.spiders("""
        class Own(TopicSpider):
            name = "own"
            start_urls = [HOME]

            def parse(self, response):
                title = response.css("title::text").get().upper()
                yield PageItem(response.url, title=title, extra={"length": len(title)})
        """)
    site.pages = {
        "/": page("home", "/old", "/binary", "/missing"),
        "/old": redirect("/new"),
        "/new": page("new"),
        "/binary": Reply(bytes(range(256)), type="application/octet-stream"),
    }
    result = project.crawl()
    assert [(record["title"], record["length"]) for record in result.kept()] == [
        ("NOTES ON HOME", 13),
        ("NOTES ON NEW", 12),
    ]
    assert mark("new") in result.at("/new")["text"]
    assert [result.at(path)["verdict"] for path in ("/old", "/binary", "/missing")] == ["redirect", "skipped", "failed"]
    assert "Traceback" not in result.log


def test_a_declared_login_covers_the_spiders_own_requests(site, project):
    project.spiders("""
        class Own(SiteSpider):
            name = "own"
            seeds = [HOME]
            login = HOME + "/login"
            username = "reader"

            def parse(self, response):
                yield from response.follow_all(css="a", callback=self.parse_more, headers={"X-Own": "1"})

            def parse_more(self, response):
                yield {"url": response.url}
        """)
    site.pages = {
        "/login": '<form method="post" action="/in"><input name="user"><input type="password" name="word"></form>',
        "/in": redirect("/", Set_Cookie="s=1"),
        "*": lambda hit: page(hit.path, "/more", "/logout") if hit.headers["Cookie"] else redirect("/login"),
    }
    assert project.crawl(env={"TOPIC_PASSWORD": "open-sesame"}, options=FEED).has("/", "/more")
    assert {"url": site.url("/more")} in dict_items(site)
    assert "/logout" not in site.paths()


def test_a_crawl_from_start_urls_continues_on_its_private_host(site, project):
    project.spiders("class Own(TopicSpider):\n name = 'own'\n start_urls = [HOME]")
    site.pages = {"/": page("home", "/a", "/b"), "/a": page("a"), "/b": page("b")}
    assert len(project.crawl(max_pages=1).kept()) == 1
    assert project.crawl().has("home", "a", "b")


def test_fields_are_read_from_the_rendered_page(site, project, chromium):
    project.spiders(
        "class Own(SiteSpider):\n name = 'own'\n seeds = [HOME]\n render = 'auto'\n fields = {'price': 'b'}"
    )
    site.pages = {"/": f"<body><script>document.write(`{prose('shop')}<b>${{6 * 7}}</b>`)</script>"}
    assert project.crawl().at("/")["price"] == "42"
