"""Starts and continues crawls, as processes of their own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from topicspider import launch
from topicspider.analysis.relevance.keywords import Keyword, format_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.console.context import store, workspace
from topicspider.console.language import _
from topicspider.console.services.workspace import Crawl, write_file
from topicspider.engine.arguments import DEFAULT_MAX_PAGES, parse_about
from topicspider.errors import UserError
from topicspider.store import open_store
from topicspider.store.frontier.seeds import replace_web_seeds
from topicspider.tasks.spec.model import Task
from topicspider.topics.topic import Topic

_WISHES = "console"  # what the form for a new crawl asked for


def create_crawl(name: str, keywords: Sequence[Keyword], seeds: Sequence[str], options: Mapping[str, object]) -> Crawl:
    """What was typed goes into files of our own naming, so no word of it can be taken for a path."""
    topic = Topic(list(keywords), DEFAULT_THRESHOLD, {}, parse_about(str(options.get("about", ""))))
    folder = workspace().crawls_folder / workspace().free_name(name)
    with open_store(folder, create=True) as made:
        write_file(folder / "keywords.txt", format_keywords(keywords))
        _write_seeds(folder, seeds)
        # Stored now, as its first run may be stopped before it has begun.
        topic.save(made)
        replace_web_seeds(made, seeds)
        made.state.put(_WISHES, {"has_seeds": bool(seeds), "options": dict(options)})
    return Crawl(folder.name, folder, str(folder))


def correct_seeds(crawl: Crawl, seeds: Sequence[str]) -> None:
    replace_web_seeds(store(crawl), seeds)
    if typed_files(crawl):
        _write_seeds(crawl.folder, seeds)


def typed_files(crawl: Crawl) -> tuple[str, ...]:
    """The files in its folder that hold what was typed, if the console made the crawl."""
    return ("keywords.txt", "seeds.txt") if store(crawl).state.get(_WISHES) else ()


def remembered_options(crawl: Crawl) -> dict[str, object]:
    """The arguments of its latest run, whoever started that, and those that it was made with."""
    state = store(crawl).state
    wished = state.get(_WISHES, {}).get("options", {})
    if store(crawl).runs.latest(1):  # the crawl keeps these by itself, and the command line may have changed them
        wished = {name: value for name, value in wished.items() if name not in ("about", "scope", "depth")}
    return {"max_pages": DEFAULT_MAX_PAGES} | wished | state.get("run", {}).get("options", {})


def run_topic(crawl: Crawl, options: Mapping[str, object], password: str = "") -> None:
    _refuse_if_running(crawl)
    state = store(crawl).state
    if withheld := state.get("run", {}).get("withheld"):
        names = ", ".join(withheld)
        raise UserError(
            _("Its last run used {names}, which are not stored. Continue it from the command line.", names=names)
        )
    arguments = {**remembered_options(crawl), **options, "out": crawl.out}
    if not store(crawl).runs.latest(1):
        if not state.get(_WISHES):
            raise UserError(_("This crawl has no keywords yet. Start a new one."))
        if Topic.load(store(crawl)):  # which may have been changed since the form was filled in
            arguments.pop("about", None)
        else:
            arguments["keywords"] = crawl.folder / "keywords.txt"
        if state.get(_WISHES)["has_seeds"]:
            arguments["seeds"] = crawl.folder / "seeds.txt"
    spider = state.get("run", {}).get("spider", "topic")
    # Always set, or a password from the console's own environment would go to a login form of the visitor's choice.
    launch.start_crawl(spider, arguments, crawl.folder, workspace().settings, {"TOPIC_PASSWORD": password})


def run_task(task: Task, crawl: Crawl) -> None:
    open_store(crawl.out, create=True).close()
    _refuse_if_running(crawl)
    arguments = {"file": task.path, "id": task.id, "out": crawl.out}
    launch.start_crawl("task", arguments, crawl.folder, workspace().settings)


def _write_seeds(folder: Path, seeds: Sequence[str]) -> None:
    write_file(folder / "seeds.txt", "".join(f'"{url}"\n' for url in seeds))


def _refuse_if_running(crawl: Crawl) -> None:
    """A shared crawl takes any number of workers."""
    if launch.is_running(crawl.folder) or (store(crawl).folder and store(crawl).runs.live_count()):
        raise UserError(_("It is already running."))
