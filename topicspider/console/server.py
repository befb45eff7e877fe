"""Listens for browsers."""

import errno
import ipaddress
import logging
import socket

import waitress
from flask import Flask

from topicspider.errors import UserError

USUAL_PORT = 8750
MAX_REQUEST_BYTES = 32 * 2**20


class Server:
    def __init__(self, host: str, port: int | None) -> None:
        try:
            self._socket = _listen(host, port)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", None) or "a port is a number from 0 to 65535"
            raise UserError(f"cannot listen on {host}, port {port or USUAL_PORT}: {cause}") from None
        bound, self.port = self._socket.getsockname()[:2]
        ip = ipaddress.ip_address(bound)
        self.is_public = not ip.is_loopback
        shown = "localhost" if ip.is_unspecified else f"[{host}]" if ":" in host else host
        self.address = f"http://{shown}:{self.port}/"

    def run(self, app: Flask) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        waitress.create_server(
            app,
            sockets=[self._socket],
            threads=16,  # some wait for a slow site
            max_request_body_size=MAX_REQUEST_BYTES,
            trusted_proxy="127.0.0.1",
            trusted_proxy_headers="x-forwarded-proto",
        ).run()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((host, 0), family=family)
        raise
