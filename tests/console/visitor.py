"""Uses the console without a browser."""

from parsel import Selector

from tests.support import FULL_SPEED, wait_until
from topicspider import launch
from topicspider.console import create_app
from topicspider.console.access import Access
from topicspider.console.services.workspace import Workspace


class Screen:
    def __init__(self, reply):
        self.reply, self.status, self.path = reply, reply.status_code, reply.request.path
        self.css = Selector(text=reply.text).css

    def texts(self, selector):
        return [" ".join(found.xpath("string()").get().split()) for found in self.css(selector)]

    @property
    def problem(self):
        return " ".join(self.texts("main .notice.problem"))

    def fields(self, selector):
        """What a browser would send from this form."""
        sent = {}
        for field in self.css(selector)[0].css("input, textarea, select"):
            value = field.attrib.get("value", "")
            if field.root.tag == "textarea":
                value = field.xpath("string()").get().replace("\n", "\r\n")
            elif field.root.tag == "select":
                value = (field.css("option[selected]") or field.css("option"))[0].attrib["value"]
            if field.attrib.get("type") not in ("checkbox", "radio") or "checked" in field.attrib:
                sent.setdefault(field.attrib.get("name"), []).append(value)
        return sent


class Visitor:
    def __init__(self, workspace, access):
        self.workspace, self.access, self.folder = workspace, access, workspace.folder
        self.app = create_app(workspace, access)
        self.app.testing = True
        self.client = self.app.test_client()
        self._base = f"/crawls/{workspace.main.name}/" if workspace.main else "/"
        self._referrer = ""

    @classmethod
    def at(cls, place, folder=None):
        visitor = cls(Workspace.at(str(place), folder, FULL_SPEED), Access())
        visitor.get(f"/tasks/?token={visitor.access.token}")
        return visitor

    def get(self, path, **query):
        return self._seen(self.client.get(self._absolute(path), query_string=query or None, follow_redirects=True))

    def post(self, path, data=(), /, **more):
        with self.client.session_transaction() as session:
            data = {"csrf": session["csrf"], **dict(data), **more}
        headers = {"Referer": self._referrer}
        return self._seen(self.client.post(self._absolute(path), data=data, headers=headers, follow_redirects=True))

    def wait(self, name=None):
        """Until the crawl's run has ended. Returns that run."""
        folder = (self.workspace.crawls()[name] if name else self.workspace.main).folder
        wait_until(lambda: not launch.is_running(folder))
        return launch.runs(folder)[0]

    def _absolute(self, path):
        return path if path.startswith("/") else self._base + path

    def _seen(self, reply):
        if reply.request.method == "GET" and reply.status_code == 200:
            self._referrer = reply.request.url
        return Screen(reply)
