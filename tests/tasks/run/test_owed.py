from tests.support import Reply

TASK = """<task><id>news</id><filters>
<filter><id>list</id><in>{}</in><keys><key><id>url</id><css>li a</css></key></keys></filter>
<filter><id>item</id><in>list.url</in><keys><key><id>title</id><css>h1</css></key></keys></filter>
</filters></task>"""


def test_the_last_line_of_a_task_says_how_many_urls_are_owed(site):
    links = "<ul><li><a href=/1>One</a><li><a href=/2>Two</a></ul>"
    site.pages = {"/": links, "/1": "<h1>One</h1>", "/2": Reply("busy", 500)}
    result = site.crawl({"RETRY_TIMES": 0}, spider="task", xml=TASK.format(site.url()))
    assert result.last_line == "Incomplete. URLs owed to the next run: 1."
