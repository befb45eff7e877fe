import socket
from contextlib import nullcontext

import pytest

from topicspider.errors import Refused
from topicspider.guard import Guard


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fe80::1%eth0",
        "fd00::1",
        "::ffff:127.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
    ],
)
def test_private_addresses_are_refused(address):
    assert not Guard().allows(address)


def test_public_and_listed_addresses_are_allowed():
    guard = Guard(networks=["10.1.0.0/16", " "])
    assert all(map(guard.allows, ["93.184.216.34", "2606:2800:220:1::1", "10.1.2.3"]))
    assert not guard.allows("10.2.0.1")


def test_a_name_is_judged_by_its_address():
    with pytest.raises(Refused):
        Guard(["http://127.0.0.1/"]).addresses("localhost")
    assert "127.0.0.1" in Guard(["http://localhost/"]).addresses("localhost")


@pytest.mark.parametrize(
    ("host", "answers", "is_allowed"),
    [
        ("sky.example", ["198.18.0.7", "fc00::7"], True),
        ("sky.example", ["198.19.255.1"], True),
        ("sky.example", [], True),
        ("sky.example", ["10.0.0.1"], False),
        ("sky.example", ["198.18.0.7", "127.0.0.1"], False),
        ("sky.example", ["93.184.216.34", "10.0.0.1"], False),
        ("198.18.0.7", ["198.18.0.7"], False),
        ("wiki", ["198.18.0.7"], False),
        ("wiki.internal.", [], False),
        ("internal.example", [], True),
        ("named.lan", ["198.18.0.7"], True),
    ],
)
def test_behind_a_proxy_a_placeholder_says_nothing_about_a_name(monkeypatch, host, answers, is_allowed):
    def look_up(*_, **__):
        if not answers:
            raise socket.gaierror
        return [(0, 0, 0, "", (answer, 0)) for answer in answers]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with nullcontext() if is_allowed else pytest.raises(Refused):
        Guard(["http://named.lan/"]).check_proxied(host)
    assert not Guard().allows("198.18.0.7")
