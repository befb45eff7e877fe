"""scrapyd nodes, and the calls that we make to them: https://scrapyd.readthedocs.io/en/stable/api.html"""

import json
import os
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from scrapy.utils.conf import get_config

from topicspider.errors import UserError
from topicspider.net.client import Client, Reply, RequestFailed
from topicspider.wording.messages import Message
from topicspider.wording.terminal import plain

PROJECT = "topicspider"
_CLIENT = Client(timeout=120)  # before its first job, a node starts Python to list the spiders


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
        listed = self._call("listjobs.json")
        return [
            Job(self, job["id"], job["spider"], state, job.get("start_time", "")[:19])
            for state in ("pending", "running", "finished")
            for job in listed.get(state, [])
        ]

    def schedule(self, job_id: str, spider: str, arguments: Mapping[str, str], settings: Mapping[str, str]) -> None:
        setting = [f"{name}={value}" for name, value in settings.items()]
        self._call("schedule.json", {**arguments, "spider": spider, "jobid": job_id, "setting": setting})

    def cancel(self, job_id: str) -> None:
        self._call("cancel.json", {"job": job_id})

    def last_words(self, job: Job) -> str:
        """The end of a job's log, or nothing if the node keeps none."""
        path = "/".join(quote(part, safe="") for part in ("logs", self.project, job.spider, f"{job.id}.log"))
        reply = self._request(path, {"Range": "bytes=-2000"})
        if reply.status == 500:  # Twisted's answer when the log is shorter than the range
            reply = self._request(path, {})
        text = reply.body[-2000:].decode("utf-8", "replace") if reply.status < 300 else ""
        return plain(text.strip().rpartition("\n")[2])

    def _call(self, path: str, fields: Mapping[str, object] = {}) -> dict[str, Any]:
        """With `fields` it is a POST."""
        form = urlencode({**fields, "project": self.project}, doseq=True)
        if fields:
            reply = self._request(path, {"Content-Type": "application/x-www-form-urlencoded"}, form.encode())
        else:
            reply = self._request(f"{path}?{form}", {})
        if reply.status == 401:
            cause = "refuses the password" if self.login else "wants a password"
            raise UserError(f"{self.url} {cause}: set SCRAPYD_USERNAME and SCRAPYD_PASSWORD")
        try:
            answer = dict(json.loads(reply.body))
        except (TypeError, ValueError):
            raise UserError(f"{self.url} does not answer like scrapyd (HTTP {reply.status})") from None
        if answer.get("status") != "ok":
            message = plain(str(answer.get("message")).strip().rpartition("\n")[2])
            advice = ": deploy it with scrapyd-deploy" if message.startswith("project") else ""
            raise UserError(f"{self.url}: {message}{advice}")
        return answer

    def _request(self, path: str, headers: dict[str, str], body: bytes | None = None) -> Reply:
        if self.login:
            headers["Authorization"] = f"Basic {b64encode(':'.join(self.login).encode()).decode()}"
        try:
            return _CLIENT.send(f"{self.url}/{path}", headers, body)
        except RequestFailed as failure:
            raise UserError(Message("cannot reach {name}: {cause}", name=self.url, cause=failure.reason)) from None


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
