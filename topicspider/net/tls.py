"""Checks the certificates of a crawl's connections."""

import ipaddress
from collections.abc import Callable
from typing import Any

from OpenSSL import SSL, crypto
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from topicspider.authorities import authority_files


@implementer(IPolicyForHTTPS)
class VerifyingPolicy:
    """Twisted's own finds no authorities on Windows, and refuses an international name under a wildcard."""

    def __init__(self, new_context: Callable[[], SSL.Context]) -> None:
        self._new_context = new_context
        self._context: SSL.Context | None = None

    def creatorForNetloc(self, hostname: bytes, port: int) -> "_Connector":
        return _Connector(self.context(), hostname.decode("ascii").strip("[]").removesuffix("."))

    def context(self) -> SSL.Context:
        """One for all connections, since reading the authorities costs more than a handshake. Raises UserError."""
        if self._context is None:
            context = self._new_context()
            context.set_default_verify_paths()
            for file in authority_files():
                context.load_verify_locations(file)
            self._context = context
        return self._context


@implementer(IOpenSSLClientConnectionCreator)
class _Connector:
    def __init__(self, context: SSL.Context, host: str) -> None:
        self._context, self._host = context, host

    def clientConnectionForTLS(self, protocol: Any) -> SSL.Connection:
        connection = SSL.Connection(self._context)
        connection.set_app_data(protocol)
        if not _is_address(self._host):
            connection.set_tlsext_host_name(self._host.encode())
        connection.set_verify(SSL.VERIFY_PEER, self._verify)
        return connection

    def _verify(self, connection: SSL.Connection, certificate: crypto.X509, error: int, depth: int, ok: int) -> bool:
        return bool(ok) and (depth > 0 or _is_for(certificate, self._host))


def _is_for(certificate: crypto.X509, host: str) -> bool:
    verify = verify_certificate_ip_address if _is_address(host) else verify_certificate_hostname
    try:
        verify(certificate.to_cryptography(), host)
    except (VerificationError, CertificateError, ValueError):
        # A wildcard covers an xn-- label as any other (RFC 9525). No name can be issued for `_`, so only it fits.
        return host.startswith("xn--") and _is_for(certificate, f"_.{host.partition('.')[2]}")
    return True


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
