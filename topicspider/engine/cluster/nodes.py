"""scrapyd nodes, and the calls that we make to them: https://scrapyd.readthedocs.io/en/stable/api.html"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import requests
from requests.auth import HTTPBasicAuth
from scrapy.utils.conf import get_config

from topicspider.errors import UserError
from topicspider.topics.discovery.api import failure_of, one_line

PROJECT = "topicspider"
_TIMEOUT = (10, 120)  # before its first job, a node starts Python to list the spiders


@dataclass(frozen=True)
class Job:
    node: "Node"
    id: str
    spider: str
    state: str  # pending, running or finished
    started: str = ""


@dataclass(frozen=True)
class Node:
    url: str  # without a password
    project: str = PROJECT
    login: tuple[str, str] | None = field(default=None, repr=False)

    def jobs(self) -> list[Job]:
        listed = self._call("GET", "listjobs.json")
        return [
            Job(self, job["id"], job["spider"], state, job.get("start_time", "")[:19])
            for state in ("pending", "running", "finished")
            for job in listed.get(state, [])
        ]

    def schedule(self, job_id: str, spider: str, arguments: Mapping[str, str], settings: Mapping[str, str]) -> None:
        setting = [f"{name}={value}" for name, value in settings.items()]
        self._call("POST", "schedule.json", {**arguments, "spider": spider, "jobid": job_id, "setting": setting})

    def cancel(self, job_id: str) -> None:
        self._call("POST", "cancel.json", {"job": job_id})

    def last_words(self, job: Job) -> str:
        """The end of a job's log, or nothing if the node keeps none."""
        path = "/".join(quote(part, safe="") for part in ("logs", self.project, job.spider, f"{job.id}.log"))
        response = self._request("GET", path, headers={"Range": "bytes=-2000"})
        if response.status_code == 500:  # Twisted's answer when the log is shorter than the range
            response = self._request("GET", path)
        text = response.content[-2000:].decode("utf-8", "replace") if response.ok else ""
        return one_line(text.strip().rpartition("\n")[2])

    def _call(self, method: str, path: str, fields: Mapping[str, object] | None = None) -> dict[str, Any]:
        fields = {**(fields or {}), "project": self.project}
        response = self._request(method, path, **{"params" if method == "GET" else "data": fields})
        if response.status_code == 401:
            cause = "refuses the password" if self.login else "wants a password"
            raise UserError(f"{self.url} {cause}: set SCRAPYD_USERNAME and SCRAPYD_PASSWORD")
        try:
            answer = dict(response.json())
        except (TypeError, ValueError):
            raise UserError(f"{self.url} does not answer like scrapyd (HTTP {response.status_code})") from None
        if answer.get("status") != "ok":
            message = one_line(str(answer.get("message")).strip().rpartition("\n")[2])
            advice = ": deploy it with scrapyd-deploy" if message.startswith("project") else ""
            raise UserError(f"{self.url}: {message}{advice}")
        return answer

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        login = HTTPBasicAuth(self.login[0].encode(), self.login[1].encode()) if self.login else None
        try:
            url = f"{self.url}/{path}"
            return requests.request(method, url, auth=login, timeout=_TIMEOUT, allow_redirects=False, **options)
        except requests.RequestException as error:
            raise UserError(f"cannot reach {self.url}: {failure_of(error)}") from None


def find_nodes(names: Sequence[str]) -> list[Node]:
    """Each name is a URL or a deploy target of scrapy.cfg. Without names, all of its targets."""
    targets = _deploy_targets()
    names = [name.strip() for listed in names for name in listed.split(",") if name.strip()]
    names = names or [name for name in targets if name != "default"] or list(targets)
    if not names:
        raise UserError("no nodes: give --node URL, or add [deploy:NAME] sections to scrapy.cfg")
    nodes = [_node(targets.get(name) or {"url": name}) for name in names]
    return list({node.url: node for node in nodes}.values())


def _deploy_targets() -> dict[str, dict[str, str]]:
    """As scrapyd-deploy reads them, so that the nodes are named in one place."""
    config = get_config()
    sections = {name: dict(config.items(name, raw=True)) for name in config.sections()}
    shared = sections.get("deploy", {})
    targets = {name[7:]: shared | values for name, values in sections.items() if name.startswith("deploy:")}
    targets["default"] = shared
    return {
        name: {key: os.path.expandvars(value.replace("%%", "%")) for key, value in target.items()}
        for name, target in targets.items()
        if "url" in target
    }


def _node(target: Mapping[str, str]) -> Node:
    try:
        parts = urlsplit(target["url"])
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        name = target["url"].rpartition("@")[2]
        raise UserError(f"the node {name!r} is neither a URL such as http://host:6800 nor a target of scrapy.cfg")
    username = unquote(parts.username or "") or target.get("username") or os.environ.get("SCRAPYD_USERNAME")
    password = unquote(parts.password or "") or target.get("password") or os.environ.get("SCRAPYD_PASSWORD", "")
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    return Node(url, target.get("project", PROJECT), (username, password) if username else None)
