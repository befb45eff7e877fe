from tests.support import FULL_SPEED, page, read_json_lines, redirect, scrapy


def run(project, *words):
    return scrapy(*words, cwd=project.site.folder, env=project.env)


def test_a_projects_pipelines_run_beside_ours(site, project):
    project.settings("ITEM_PIPELINES = {'mine.spiders.own.Before': 300, 'mine.spiders.own.After': 900}")
    project.spiders("""
        class Before:
            def process_item(self, item):
                if "advert" in item.url:
                    raise scrapy.exceptions.DropItem("an advert")
                item.extra["words"] = len((item.text or "").split())
                return item

        class After:
            def process_item(self, item):
                with open("seen.txt", "a") as seen:
                    print(item["url"], item["words"] > 0, file=seen)
                return item
        """)
    site.pages = {"/": page("home", "/advert", "/missing"), "/advert": page("advert")}
    result = project.crawl(spider="topic")
    assert result.at("/")["words"] > 100
    assert result.at("/advert")["reason"] == "dropped by a pipeline: an advert"
    assert (site.folder / "seen.txt").read_text() == f"{site.url()} True\n"
    assert site.url() in run(project, "search", "crawl", "notes").stdout


def test_the_projects_other_spiders_are_untouched(site, project):
    project.spiders("""
        class Plain(scrapy.Spider):
            name = "task"
            start_urls = [HOME + "/old"]

            def parse(self, response):
                yield {name: str(value) for name, value in self.settings.copy_to_dict().items()}
        """)
    site.pages = {"/old": redirect(site.url("/", 1)), (1, "/"): page("other")}
    assert run(project, "list").stdout.split() == ["task", "topic"]
    assert "Scraped from" in run(project, "crawl", "task", "-O", "items.jsonl").stderr
    [with_addon] = read_json_lines(site.folder / "items.jsonl")
    project.settings("del ADDONS, COMMANDS_MODULE")
    run(project, "crawl", "task", "-O", "items.jsonl")
    [without] = read_json_lines(site.folder / "items.jsonl")
    differing = {name for name in with_addon if with_addon[name] != without.get(name)}
    assert differing == {"ADDONS", "COMMANDS_MODULE", "SPIDER_MODULES"}


def test_the_template_makes_a_spider_that_runs(site, project):
    site.pages = {"/": page("home", "/more"), "/more": page("more")}
    assert {"basic", "site"} < set(run(project, "genspider", "-l").stdout.split())
    run(project, "genspider", "-t", "site", "own", site.url())
    assert project.crawl().has("home", "more")
    run(project, "genspider", "usual", "example.org")
    assert "scrapy.Spider" in (project.package / "spiders" / "usual.py").read_text()


def test_without_a_project_a_spider_is_a_file_in_the_working_folder(site):
    site.pages = {"/": page("home")}
    assert "runspider own.py" in scrapy("genspider", "own", site.url(), cwd=site.folder).stdout
    fast = [f"-s{name}={value}" for name, value in FULL_SPEED.items()]
    assert scrapy("runspider", "own.py", "-a", "out=crawl", *fast, cwd=site.folder).returncode == 0
    assert [record["verdict"] for record in site.records()] == ["kept"]
    refused = scrapy("runspider", "own.py", "-a", "depht=1", cwd=site.folder)
    assert (refused.returncode, refused.stderr) == (1, "error: unknown argument 'depht': did you mean depth?\n")
