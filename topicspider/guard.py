"""Keeps a crawl away from loopback, private and link-local addresses that the user did not name."""

import hashlib
import ipaddress
import re
import socket
from collections.abc import Iterable

from topicspider.analysis.urls import host_of
from topicspider.errors import Refused, UserError
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Proxy clients answer every lookup from these ranges, and look the name up themselves when it is used.
_PLACEHOLDERS = (ipaddress.ip_network("198.18.0.0/15"), ipaddress.ip_network("fc00::/18"))
_LITERAL = re.compile(r"[\d.]+|.*:.*")
_LOCAL_NAME = re.compile(
    r"(?:^[^.:]+|\.(?:localhost|localdomain|local|internal|intranet|lan|home|corp|home\.arpa))\.?$"
)


class Guard:
    def __init__(self, named_urls: Iterable[str] = (), networks: Iterable[str] = ()) -> None:
        self._named = {host_of(url) for url in named_urls}
        try:
            self._networks = [ipaddress.ip_network(cidr.strip(), strict=False) for cidr in networks if cidr.strip()]
        except ValueError as error:
            raise UserError(Message("TOPIC_ALLOW_NETWORKS: {cause}", cause=error)) from None

    def trust(self, url: str) -> None:
        """For an address that the user typed: a seed, a login form, a search engine, a task's start."""
        self._named.add(host_of(url))

    def signature(self) -> str:
        """Changes when the user names another host."""
        return hashlib.sha256(" ".join(sorted(self._named)).encode()).hexdigest()[:16]

    def addresses(self, host: str) -> list[str]:
        """Looks `host` up, which blocks, and returns where it may be contacted. Connect to these, never to the name.

        Raises Refused if there is no such address, and OSError if the name is unknown.
        """
        found = _look_up(host)
        allowed = [address for address in found if host in self._named or self.allows(address)]
        if not allowed:
            raise Refused(Reason("private_address", address=found[0]))
        return allowed

    def check_proxied(self, host: str) -> None:
        """Raises Refused unless a proxy may be asked for `host`. This blocks.

        The proxy chooses the address, so none may be private.
        """
        try:
            found = [address for address in _look_up(host) if _LITERAL.fullmatch(host) or not _is_placeholder(address)]
        except OSError:
            found = []
        if not found:
            self.check_proxied_name(host)
        for address in found:
            if host not in self._named and not self.allows(address):
                raise Refused(Reason("private_address", address=address))

    def check_proxied_name(self, host: str) -> None:
        """A name whose address only the proxy knows is left to it, unless only private networks have such names."""
        if host not in self._named and _LOCAL_NAME.search(host):
            raise Refused(Reason("private_address", address=host))

    def allows(self, address: str) -> bool:
        ip = ipaddress.ip_address(address.partition("%")[0])
        if isinstance(ip, ipaddress.IPv6Address):  # several kinds of IPv6 address carry an IPv4 one
            ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip)
        is_public = ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))
        return is_public or any(ip in network for network in self._networks)


def _look_up(host: str) -> list[str]:
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "invalid host name") from None
    return sorted(dict.fromkeys(str(answer[4][0]) for answer in answers), key=lambda address: ":" in address)


def _is_placeholder(address: str) -> bool:
    return any(ipaddress.ip_address(address) in network for network in _PLACEHOLDERS)
