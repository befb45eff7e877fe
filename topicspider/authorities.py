"""Whose certificates are trusted: certifi's authorities, the system's, and those in SSL_CERT_FILE."""

import os
import ssl
from pathlib import Path

import certifi

from topicspider.errors import UserError
from topicspider.wording.messages import Message


def authority_files() -> list[str]:
    """To be loaded beside OpenSSL's default paths, which hold nothing on some systems."""
    own = os.environ.get("SSL_CERT_FILE")
    if not own:
        return [certifi.where()]
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(own)
    except OSError as error:
        cause = Message("it holds no certificate in PEM format") if isinstance(error, ssl.SSLError) else error
        raise UserError(Message("cannot use SSL_CERT_FILE ({own}): {cause}", own=own, cause=cause)) from None
    system = Path(ssl.get_default_verify_paths().openssl_cafile)  # which OpenSSL leaves out when the variable is set
    return [certifi.where(), own, *([str(system)] if system.is_file() else [])]


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    for file in authority_files():
        context.load_verify_locations(file)
    return context
