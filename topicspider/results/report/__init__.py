"""A crawl on one self-contained HTML page."""

from datetime import datetime
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment

from topicspider.errors import UserError
from topicspider.results.exports.files import replacing
from topicspider.results.exports.records import short_name
from topicspider.results.report import figures
from topicspider.store import Store
from topicspider.wording.catalogues import catalogue, translate

_LISTED = 15


def write_report(store: Store, path: Path, language: str = "en") -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"a report is a web page: end the name {path} in .html")
    with replacing(path) as file:
        file.write(report(store, language).encode())


def report(store: Store, language: str = "en") -> str:
    source = (files(__name__) / "report.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    with store.snapshot():
        harvest, topic = store.figures.harvest(), store.state.get("topic", {})
        return template.render(
            language=language,
            _=catalogue(language).gettext,
            phrase=lambda reason: translate(reason or "", language).removesuffix("。"),
            figure=lambda name: getattr(figures, name)(store, language),
            name=short_name(store),
            keywords=([topic["about"]] if topic.get("about") else [])
            + [keyword["text"] for keyword in topic.get("keywords", []) if not keyword.get("excluded")],
            period=[
                f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M %Z}" for at in store.figures.period() if at
            ],
            fetched=len(harvest),
            kept=store.pages.counts().get("kept", 0),
            queued=store.frontier.queued_count(),
            totals=store.figures.totals(),
            best=store.pages.best(_LISTED),
            problems=store.figures.problems(_LISTED),
            broken=store.graph.broken_links(_LISTED, 2),
        )
