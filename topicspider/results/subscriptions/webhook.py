"""Posts a delivery, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import http.client
import os
import time
import urllib.request
from collections.abc import Iterable

from topicspider import __version__
from topicspider.analysis.urls import host_of, normalise, origin_of
from topicspider.errors import Refused, UserError
from topicspider.guard import Guard
from topicspider.store.subscriptions import Subscription

SECRET_VARIABLE = "TOPIC_WEBHOOK_SECRET"
_FROM_VARIABLE = "env:"  # for an address that is itself a secret
_TIMEOUT = 20


def checked_target(target: str, is_named: bool) -> str:
    url = _url(target, is_named)
    _key()
    return target if target.startswith(_FROM_VARIABLE) else url


def post(subscription: Subscription, delivery_id: str, body: bytes, networks: Iterable[str]) -> None:
    """Raises UserError unless the receiver answers 2xx. A redirect is not followed."""
    from topicspider.fetch import GuardedOpener

    url, now = _url(subscription.target or "", bool(subscription.is_named)), str(int(time.time()))
    signature = hmac.digest(_key(), f"{delivery_id}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"topicspider/{__version__}",
        "Webhook-Id": delivery_id,
        "Webhook-Timestamp": now,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(GuardedOpener(Guard([url] if subscription.is_named else [], networks)))
    try:
        with opener.open(urllib.request.Request(url, body, headers), timeout=_TIMEOUT) as reply:
            status = reply.status
    except Refused:
        raise UserError(
            f"{host_of(url)} has a private address: add the webhook on the command line, or set TOPIC_ALLOW_NETWORKS"
        ) from None
    except (OSError, http.client.HTTPException) as error:
        raise UserError(f"cannot reach {origin_of(url)}: {getattr(error, 'reason', error)}") from None
    if not 200 <= status < 300:
        remark = ", and a webhook follows no redirect" if 300 <= status < 400 else ""
        raise UserError(f"{origin_of(url)} answered HTTP {status}{remark}")


def _url(target: str, is_named: bool) -> str:
    """No message quotes the address, which may hold a secret."""
    if is_named and target.startswith(_FROM_VARIABLE):
        variable = target.removeprefix(_FROM_VARIABLE)
        if not (target := os.environ.get(variable, "")):
            raise UserError(f"the variable {variable} should hold the webhook's address, but is not set")
    try:
        url = normalise(target)
    except ValueError:
        url = ""
    if not url.startswith(("http://", "https://")):
        raise UserError("a webhook's address must be a valid one that starts with https:// or http://")
    if "@" in "".join(target.split("/")[2:3]):
        raise UserError(f"a webhook's address must not hold a password: deliveries are signed with {SECRET_VARIABLE}")
    return url


def _key() -> bytes:
    secret = os.environ.get(SECRET_VARIABLE, "")
    if not secret:
        raise UserError(f"set the variable {SECRET_VARIABLE} to a secret that the webhook's receiver knows too")
    try:
        return (
            base64.b64decode(secret.removeprefix("whsec_") + "==") if secret.startswith("whsec_") else secret.encode()
        )
    except ValueError:
        raise UserError(f"{SECRET_VARIABLE} starts with whsec_, so the rest must be Base64") from None
