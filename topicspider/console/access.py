"""Who may use the console: the login, and the checks against foreign hosts and forged requests."""

import hmac
import ipaddress
import secrets
import time
from collections import deque
from collections.abc import Iterable
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from werkzeug import Response

from topicspider.console.context import local_address
from topicspider.console.language import _

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_WITHOUT_LOGIN = ("static", "login", "language", "subscriptions.feed")  # a feed checks a token of its own
_GUESSES_A_MINUTE = 10


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


class Access:
    def __init__(self, password: str = "", names: Iterable[str] = (), is_public: bool = False, port: int = 0) -> None:
        self.token = secrets.token_urlsafe(24)
        self._password, self._is_public, self._port = password, is_public, port
        self._names = {"localhost", *(name.lower() for name in names)}
        self._guesses: deque[float] = deque(maxlen=_GUESSES_A_MINUTE)
        self._visitors: set[str] = set()

    def install(self, app: Flask) -> None:
        app.secret_key, app.session_interface = secrets.token_bytes(32), _Sessions()
        # Browsers share cookies among a host's ports, where another console may be.
        app.config.update(SESSION_COOKIE_NAME=f"topicspider-{self._port}", SESSION_COOKIE_SAMESITE="Lax")
        app.before_request(self._check)
        app.after_request(_with_policies)
        app.add_url_rule("/login", "login", self._login, methods=["GET", "POST"])
        app.add_url_rule("/logout", "logout", self._logout, methods=["POST"])

    def _check(self) -> ResponseReturnValue | None:
        if not self._is_own_host():
            return _("Unknown host name. To use it, start the console with --allow-host NAME.") + "\n", 400
        is_reading = request.method in ("GET", "HEAD")
        if not is_reading and request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            abort(403, _("This request came from another site, so nothing was done."))
        if request.endpoint in _WITHOUT_LOGIN:
            return None
        if is_reading and _same(request.args.get("token", ""), self.token):
            self._admit()
        if session.get("visitor") not in self._visitors:
            return self._form(request.full_path.rstrip("?") if is_reading else "/"), 401
        if not is_reading and not _same(request.form.get("csrf", ""), session["csrf"]):
            abort(403, _("This form is out of date, so nothing was done. Reload the page and try again."))
        return None

    def _is_own_host(self) -> bool:
        """Any name can be made to point at this machine by its owner; an IP address cannot."""
        try:
            name = urlsplit(f"//{request.host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or self._is_public
        except ValueError:
            return False

    def _admit(self) -> None:
        if session.get("visitor") not in self._visitors:
            session["visitor"], session["csrf"] = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
            self._visitors.add(session["visitor"])

    def _login(self) -> ResponseReturnValue:
        target = local_address(request.values.get("next", ""))
        if request.method != "POST":
            return self._form(target)
        typed = request.form.get("secret", "")
        if not _same(typed.strip().rpartition("token=")[2], self.token):
            if len(self._guesses) == _GUESSES_A_MINUTE and time.monotonic() - self._guesses[0] < 60:
                return self._form(target, _("Too many wrong tries. Wait a minute.")), 429
            if not _same(typed, self._password):
                self._guesses.append(time.monotonic())
                return self._form(target, _("That is not it. Please try again.")), 401
        self._admit()
        return redirect(target)

    def _logout(self) -> ResponseReturnValue:
        self._visitors.discard(session["visitor"])
        session.clear()
        return redirect(url_for("login"))

    def _form(self, target: str, problem: str = "") -> str:
        return render_template("login.html", target=target, problem=problem, has_password=bool(self._password))


def _same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(), secret.encode())


def _with_policies(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-DNS-Prefetch-Control"] = "off"
    return response
