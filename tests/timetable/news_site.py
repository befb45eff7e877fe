"""A news list that grows, and a task that collects it."""

from tests.support import page

TASK = """<task><id>{id}</id><atuotime>{autotime}</atuotime><filters>
  <filter><id>list</id><in>{start}</in><keys><key><id>url</id><css>h2 a</css></key></keys></filter>
  <filter><id>story</id><in>list.url</in><keys><key><id>title</id><field>title</field></key></keys></filter>
</filters>{database}</task>"""


def publish_stories(site, count):
    rows = "".join(f'<li class="story"><h2><a href="/story/{n}">Harbour report {n}</a></h2></li>' for n in range(count))
    site.pages["/"] = f"<html><head><title>News</title></head><body><ul>{rows}</ul></body></html>"
    site.pages |= {f"/story/{n}": page(n, title=f"Harbour report {n}") for n in range(count)}


def write_task(path, site, autotime, task_id="news", database=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(TASK.format(id=task_id, autotime=autotime, start=site.url(), database=database), "utf-8")
    return path
