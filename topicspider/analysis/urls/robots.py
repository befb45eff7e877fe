"""What a robots.txt says to one crawler, by RFC 9309."""

import re

from protego import Protego

MAX_BYTES = 512 * 1024

_AGENT = re.compile(r"\s*user[- ]?agent[\s:]+(?:\*?([\w-]+)|(\*))?", re.IGNORECASE)
_RULE = re.compile(r"\s*(?:allow|di[sa]+l+[oa]w)(?:[\s:]|$)", re.IGNORECASE)  # with the usual misspellings
_SITEMAP = re.compile(r"\s*site-?maps?[\s:]", re.IGNORECASE)
_PRODUCT = re.compile(r"^[\w-]+|[\w-]+(?=/\d)|(?<=compatible; )[\w-]+")


def robots_text(body: bytes) -> str:
    """The part of the file that counts. Half a rule would say something else than the whole."""
    if len(body) > MAX_BYTES:
        body = body[: max(body.rfind(end, 0, MAX_BYTES + 1) for end in b"\r\n") + 1]
    return body.decode("utf-8-sig", "replace")


class RobotsRules:
    """Protego matches the paths. The group is chosen here, because Protego takes the start of a name for the name,
    and ends a group at a record that is no rule."""

    def __init__(self, text: str, agent: str) -> None:
        lines = text.splitlines()
        products = sorted(_PRODUCT.findall(agent.strip().lower()), key=lambda name: name == "mozilla")
        groups = _groups(lines, {*products, "*"})
        ours = next((groups[name] for name in [*products, "*"] if name in groups), [])
        self._parser = Protego.parse("\n".join(["User-agent: *", *ours]))
        self.crawl_delay = self._parser.crawl_delay("*") or 0
        self.sitemaps = list(Protego.parse("\n".join(filter(_SITEMAP.match, lines))).sitemaps)

    def allows(self, url: str) -> bool:
        return self._parser.can_fetch(url, "*")


def _groups(lines: list[str], wanted: set[str]) -> dict[str, list[str]]:
    """The records for each wanted agent that the file names. Only a rule ends a group's list of agents."""
    groups: dict[str, list[str]] = {}
    agents: set[str] = set()
    delayed: set[str] = set()  # a Crawl-delay is meant for the agents just above it
    has_rules = follows_agent = False
    for line in lines:
        if named := _AGENT.match(line):
            name = {(named[1] or named[2] or "").lower()} & wanted
            agents = name if has_rules else agents | name
            delayed = delayed | name if follows_agent else name
            has_rules, follows_agent = False, True
            for one in name:
                groups.setdefault(one, [])
        elif _RULE.match(line):
            has_rules, follows_agent, delayed = True, False, agents
            for one in agents:
                groups[one].append(line)
        elif line.lstrip().lower().startswith(("crawl-delay", "crawl delay")):
            follows_agent = False
            for one in delayed:
                groups[one].append(line)
    return groups
