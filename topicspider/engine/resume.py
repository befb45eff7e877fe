"""Readies a crawl's frontier for one more run."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.html.notices import may_be_teaser
from topicspider.analysis.urls import normalise
from topicspider.analysis.urls.scope import Scope, site_of
from topicspider.analysis.urls.seeds import SAVED_PAGE_SUFFIXES
from topicspider.engine.plan import Plan
from topicspider.engine.revisits import queue_revisits
from topicspider.errors import UserError
from topicspider.net.login.accounts import read_accounts
from topicspider.net.login.cookie_file import cookie_sites, read_cookies
from topicspider.store import Store, printable
from topicspider.store.frontier.urls import NAMED_SEED
from topicspider.store.pages.records import NEW_RULES, NEXT_RUN
from topicspider.topics.topic import Topic
from topicspider.wording.messages import Message, and_joined
from topicspider.wording.terminal import command


def resume(store: Store, plan: Plan) -> None:
    _adopt_topic(store, plan.topic)
    store.leases.reclaim(everything=store.folder is not None)
    store.sites.add(plan.seeds)
    store.frontier.add_seeds([url for seed in plan.seeds for url in _pages_of(seed)], NAMED_SEED)
    store.hosts.unpark_all()
    if troubled := store.runs.seed_troubles():  # the user may have mended the cause
        store.frontier.queue_again([row.id for row in store.frontier.find_all(list(troubled)).values()])
    store.frontier.queue_again(store.pages.to_retry(NEXT_RUN), conditional=True)
    if plan.given.revisit is not None:
        queue_revisits(store, plan.given.revisit, store.db.now(), plan.given.max_pages or math.inf)
    if plan.given.retry:
        store.frontier.retry(store.pages.with_verdicts(plan.given.retry))
    _adopt_login(store, plan)
    _note_options(store, plan)


def adopt_rules(store: Store, scope: Scope, rules: dict[str, Any], last_site: int) -> int:
    """Judges waiting and refused URLs anew if `rules` or the sites have changed. Returns how many that queued."""
    limits = {"scope": rules["scope"], "depth": rules["depth"]}
    reach = limits | {"sites": len(scope.folders) if scope.anywhere else last_site}
    earlier = store.state.get("reach", {})
    if store.state.get("rules") == rules and earlier == reach:
        return 0
    only_wider = limits.items() <= earlier.items()  # sites are only ever added
    queued = store.frontier.apply_scope(scope.admits, only_wider) if earlier != reach else 0
    refused = store.pages.to_retry(NEW_RULES) if store.state.get("rules") != rules else []
    with store.db.transaction():
        store.frontier.queue_again(refused)
        store.state.put("rules", rules)
        store.state.put("reach", reach)
    return queued + len(refused)


def _adopt_topic(store: Store, topic: Topic) -> None:
    with store.db.transaction():
        stored = Topic.load(store)
        if stored and (differences := topic.differences(stored)) and store.pages.any_was_scored():
            raise UserError(
                Message(
                    "the pages in {crawl} were judged with {names}: give another -a out=, or first apply the new"
                    " topic to them with `{command}` and its --about, --keywords or --threshold",
                    crawl=store.name,
                    names=and_joined(differences),
                    command=command("rescore", store.name),
                )
            )
        topic.save(store)


def _adopt_login(store: Store, plan: Plan) -> None:
    """With a new login, what was closed may be open. Only hashes of the login's arguments are kept."""
    given = plan.given
    arguments = [given.login, given.username, given.logins, given.cookies and read_text(given.cookies)]
    login = _digest(arguments) if any(arguments) else None
    earlier = store.state.get("login")
    if earlier and all(argument is None for argument in arguments):
        raise UserError(
            Message(
                "{crawl} was crawled signed in: give the login again, or -a login= to go on without", crawl=store.name
            )
        )
    access = _access(plan)
    known = store.state.get("access", list(access) if login == earlier else [])  # format 1 has only the login
    if login == earlier and known == list(access):
        return
    closed = store.pages.turned_away(_hosts_of(store, access.values()))
    # Fresh cookies for the same sites renew a session, and open no page that the old ones did not.
    pages = store.pages.saved(_hosts_of(store, (sites for key, sites in access.items() if key not in known)))
    teasers = [url_id for url_id, saved in pages if may_be_teaser(saved.html)]
    with store.db.transaction():
        store.frontier.queue_again(closed + teasers)
        store.state.put("login", login)
        store.state.put("access", list(access))


def _access(plan: Plan) -> dict[str, list[str]]:
    """The sites that each account, and each site's cookies, may open."""
    given, seeds = plan.given, plan.named_seeds
    access = {
        _digest([site_of(account.url), account.username]): [site_of(url) for url in (account.url, *seeds)]
        for account in read_accounts(given.login, given.username, given.logins, seeds)
    }
    sites = sorted(cookie_sites(read_cookies(given.cookies))) if given.cookies else []
    return access | {_digest([site]): [site] for site in sites}


def _hosts_of(store: Store, site_lists: Iterable[list[str]]) -> list[int]:
    scope = Scope(sites={site for sites in site_lists for site in sites})
    return store.hosts.ids_where(scope.covers) if scope.sites else []


def _digest(values: list[Any]) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _note_options(store: Store, plan: Plan) -> None:
    """Lets the console continue the crawl as it was begun."""
    given = {name: getattr(plan.given, name) for name in ("login", "username", "search", "render")}
    options = {name: printable(value) for name, value in given.items() if value and isinstance(value, str)}
    store.state.put("render", plan.render)
    store.state.put("run", {"spider": plan.spider, "options": options, "withheld": plan.withheld})


def _pages_of(seed: str) -> Iterator[str]:
    if not (seed.startswith("file:") and seed.endswith("/")):
        yield seed
        return
    folder = Path(url2pathname(urlsplit(seed).path))
    pages = [path for path in folder.rglob("*") if path.suffix.lower() in SAVED_PAGE_SUFFIXES and path.is_file()]
    if not pages:
        raise UserError(
            Message(
                "there are no saved pages ({names}) in {folder}", names=", ".join(SAVED_PAGE_SUFFIXES), folder=folder
            )
        )
    for path in sorted(pages, key=lambda path: (len(path.parts), path.stem != "index", path)):
        yield normalise(path.as_uri())
