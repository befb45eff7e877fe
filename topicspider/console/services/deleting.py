"""Deletes a crawl's own files, and no others. Downloaded files stay too, as published rows may name them."""

from topicspider.console.context import close_stores
from topicspider.console.services.starting import typed_files
from topicspider.console.services.workspace import Crawl
from topicspider.errors import UserError
from topicspider.launch import LOG_FILES
from topicspider.store import DATABASE_FILE, lock_folder
from topicspider.timetable.watches import WATCH_FILE
from topicspider.wording.messages import Message

_OWN_FILES = (
    WATCH_FILE,
    *(DATABASE_FILE + ending for ending in ("", "-wal", "-shm", "-journal")),
    *("run.json", "run.stop", "runs.jsonl", "linkmap.txt", "rescored-keywords.txt", LOG_FILES),
)
_LOCKS = ("crawl.lock", "run.lock", "deliveries.lock", "publish.lock")


def delete_crawl(crawl: Crawl) -> bool:
    """Returns whether its folder is gone too."""
    folder, patterns = crawl.folder, (*_OWN_FILES, *typed_files(crawl))
    close_stores()
    lock = lock_folder(folder)
    try:
        try:
            for path in [path for pattern in patterns for path in folder.glob(pattern)]:
                if not path.parent.is_symlink() or path.parent == folder:  # other crawls may log there too
                    path.unlink()
        finally:
            lock.release()
        for name in _LOCKS:
            (folder / name).unlink(missing_ok=True)
        for path in (folder / "logs", folder):
            if path.is_dir() and not path.is_symlink() and not any(path.iterdir()):
                path.rmdir()
    except OSError as error:
        raise UserError(Message("cannot write {path}: {cause}", path=folder, cause=error)) from None
    return not folder.exists()
