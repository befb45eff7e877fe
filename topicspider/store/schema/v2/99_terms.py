"""Format 1 stemmed every word as English. Pages are indexed again, and keep their revisions, so no alert is repeated.

It reads the view `records`, so its name sorts after that file's.
"""

from topicspider.store.db.database import Database
from topicspider.store.index.words import WordIndex


def migrate(db: Database) -> None:
    WordIndex(db).rebuild()
