"""Readies a crawl's frontier for one more run."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from filelock import FileLock, Timeout

from topicspider.analysis.urls import normalise
from topicspider.analysis.urls.seeds import SAVED_PAGE_SUFFIXES
from topicspider.errors import UserError
from topicspider.store import Store
from topicspider.store.commit.recorder import Recorder
from topicspider.store.frontier.urls import NAMED_SEED
from topicspider.store.pages.records import NEW_RULES, NEXT_RUN


def lock_folder(folder: Path) -> FileLock:
    """Makes this process the folder's only crawler. The lock ends with the process, however that ends."""
    lock = FileLock(folder / "crawl.lock", thread_local=False)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise UserError(f"another process is crawling into {folder}; several workers need PostgreSQL") from None
    return lock


def resume(store: Store, recorder: Recorder, seeds: list[str], revisit: float | None) -> None:
    recorder.leases.reclaim(everything=store.folder is not None)
    recorder.sites.add(seeds)
    store.frontier.add_seeds([url for seed in seeds for url in _pages_of(seed)], NAMED_SEED)
    store.hosts.unpark_all()
    if troubled := store.runs.seed_troubles():  # the user may have mended the cause
        store.frontier.queue_again([row.id for row in store.frontier.find_all(list(troubled)).values()])
    store.frontier.queue_again(store.pages.to_retry(NEXT_RUN), conditional=True)
    if revisit is not None:
        store.frontier.queue_revisits(store.pages.older_than(revisit))


def adopt_login(store: Store, arguments: list[object]) -> None:
    """With a new login, what was closed may be open. Only a hash of the login's arguments is kept."""
    login = hashlib.sha256(repr(arguments).encode()).hexdigest()[:16] if any(arguments) else None
    earlier = store.state.get("login")
    if earlier and all(argument is None for argument in arguments):
        raise UserError(f"{store.name} was crawled signed in: give the login again, or -a login= to go on without")
    if login != earlier:
        with store.db.transaction():
            if login:
                store.frontier.queue_again(store.pages.turned_away())
            store.state.put("login", login)


def adopt_rules(store: Store, recorder: Recorder, rules: dict[str, Any]) -> int:
    """Judges waiting and refused URLs anew if `rules` or the sites have changed. Returns how many that queued."""
    recorder.sites.load()
    limits = {"scope": rules["scope"], "depth": rules["depth"]}
    reach = limits | {"sites": len(recorder.scope.folders) if recorder.scope.anywhere else recorder.sites.last_id}
    earlier = store.state.get("reach", {})
    if store.state.get("rules") == rules and earlier == reach:
        return 0
    only_wider = limits.items() <= earlier.items()  # sites are only ever added
    queued = store.frontier.apply_scope(recorder.scope.admits, only_wider) if earlier != reach else 0
    refused = store.pages.to_retry(NEW_RULES) if store.state.get("rules") != rules else []
    with store.db.transaction():
        store.frontier.queue_again(refused)
        store.state.put("rules", rules)
        store.state.put("reach", reach)
    return queued + len(refused)


def _pages_of(seed: str) -> Iterator[str]:
    if not (seed.startswith("file:") and seed.endswith("/")):
        yield seed
        return
    folder = Path(url2pathname(urlsplit(seed).path))
    pages = [path for path in folder.rglob("*") if path.suffix.lower() in SAVED_PAGE_SUFFIXES and path.is_file()]
    if not pages:
        raise UserError(f"there are no saved pages ({', '.join(SAVED_PAGE_SUFFIXES)}) in {folder}")
    for path in sorted(pages, key=lambda path: (len(path.parts), path.stem != "index", path)):
        yield normalise(path.as_uri())
