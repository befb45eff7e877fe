"""Refuses, before it is parsed, a page that would cost far more than its size."""

MAX_CHARS = 30_000_000


class Unreadable(ValueError):
    """The page is past a limit. The message says which."""

    @property
    def reason(self) -> str:
        return str(self)


def check_limits(html: str) -> None:
    if len(html) > MAX_CHARS:
        raise Unreadable(f"the page has more than {MAX_CHARS:,} characters")
