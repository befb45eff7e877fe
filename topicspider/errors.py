"""Errors that are meant for the user's eyes."""


class UserError(Exception):
    """The job cannot be done, for a cause that the user can mend. The message names it in one line."""


class StoreError(UserError):
    """The crawl's database cannot be used: it is full, damaged or out of reach."""


class ConnectionLost(StoreError):
    """The database went away in the middle of a transaction, which may simply be run again."""


class Refused(Exception):
    """A rule forbids fetching a URL. Its argument is the Reason for the URL's record."""


class Postponed(Exception):
    """Not now: the URL goes back to the queue without an outcome, with `priority` if one is given."""

    def __init__(self, reason: str, priority: float | None = None) -> None:
        super().__init__(reason)
        self.priority = priority


class LoginRequired(Exception):
    """A page asks for a login although the crawl is signed in."""
