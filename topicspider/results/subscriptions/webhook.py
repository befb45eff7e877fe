"""Posts a delivery, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import os
import time
from collections.abc import Iterable
from urllib.request import getproxies

from topicspider.analysis.urls import host_of, origin_of, try_resolve
from topicspider.errors import Refused, UserError
from topicspider.guard import Guard
from topicspider.net.client import Client, RequestFailed
from topicspider.store.subscriptions import Subscription
from topicspider.wording.messages import Message

SECRET_VARIABLE = "TOPIC_WEBHOOK_SECRET"
_FROM_VARIABLE = "env:"  # for an address that is itself a secret
_TIMEOUT = 20


def checked_target(target: str, is_named: bool) -> str:
    url = _url(target, is_named)
    _key()
    return target if target.startswith(_FROM_VARIABLE) else url


def check_address(target: str, networks: Iterable[str]) -> None:
    """Refuses now what every delivery to an address that is not named would be refused for. Nothing is sent."""
    url = _url(target, is_named=False)
    try:
        Guard([], networks).addresses(host_of(url))
    except Refused:
        raise _private(url) from None
    except OSError:
        if not getproxies():  # a proxy may know names that this machine does not
            raise UserError(Message("the host {host} cannot be found", host=host_of(url))) from None


def post(subscription: Subscription, delivery_id: str, body: bytes, networks: Iterable[str]) -> None:
    """Raises UserError unless the receiver answers 2xx. A redirect is not followed."""
    url, now = _url(subscription.target or "", bool(subscription.is_named)), str(int(time.time()))
    signature = hmac.digest(_key(), f"{delivery_id}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "Webhook-Id": delivery_id,
        "Webhook-Timestamp": now,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    client = Client(Guard([url] if subscription.is_named else [], networks), _TIMEOUT)
    try:
        status = client.send(url, headers, body, wants_body=False).status
    except RequestFailed as failure:
        if failure.reason.code != "private_address":
            raise UserError(
                Message("cannot reach {name}: {cause}", name=origin_of(url), cause=failure.reason)
            ) from None
        raise _private(url) from None
    if not 200 <= status < 300:
        cause = Message("{name} answered HTTP {status}", name=origin_of(url), status=status)
        is_redirect = 300 <= status < 400
        raise UserError(Message("{cause}, and a webhook follows no redirect", cause=cause) if is_redirect else cause)


def _private(url: str) -> UserError:
    return UserError(
        Message(
            "{host} has a private address: add the webhook on the command line, or set TOPIC_ALLOW_NETWORKS",
            host=host_of(url),
        )
    )


def _url(target: str, is_named: bool) -> str:
    """No message quotes the address, which may hold a secret."""
    if is_named and target.startswith(_FROM_VARIABLE):
        variable = target.removeprefix(_FROM_VARIABLE)
        if not (target := os.environ.get(variable, "")):
            raise UserError(
                Message("the variable {variable} should hold the webhook's address, but is not set", variable=variable)
            )
    url = try_resolve(target)
    if url is None:
        raise UserError(Message("a webhook's address must be a valid one that starts with https:// or http://"))
    if "@" in "".join(target.split("/")[2:3]):
        raise UserError(
            Message(
                "a webhook's address must not hold a password: deliveries are signed with {variable}",
                variable=SECRET_VARIABLE,
            )
        )
    return url


def _key() -> bytes:
    secret = os.environ.get(SECRET_VARIABLE, "")
    if not secret:
        raise UserError(
            Message(
                "set the variable {variable} to a secret that the webhook's receiver knows too",
                variable=SECRET_VARIABLE,
            )
        )
    try:
        return (
            base64.b64decode(secret.removeprefix("whsec_") + "==") if secret.startswith("whsec_") else secret.encode()
        )
    except ValueError:
        raise UserError(
            Message("{variable} starts with whsec_, so the rest must be Base64", variable=SECRET_VARIABLE)
        ) from None
