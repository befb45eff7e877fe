"""Addresses on the console itself."""

from urllib.parse import urlencode, urlsplit

from flask import request


def local_address(address: str) -> str:
    """`address` if it is a path on this console, else the front page."""
    is_local = address.startswith("/") and not address.startswith("//") and "\\" not in address
    return address if is_local and address.isprintable() else "/"


def came_from() -> str:
    try:
        parts = urlsplit(request.referrer or "")
    except ValueError:
        return "/"
    return local_address(f"{parts.path}?{parts.query}".rstrip("?"))


def with_query(**changes: object) -> str:
    """This page with other parameters. An empty one is left out."""
    wanted = request.args.to_dict() | {"token": None} | changes
    return "?" + urlencode({name: value for name, value in wanted.items() if value})
