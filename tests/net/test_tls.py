"""Real handshakes, in memory."""

import contextlib
import ssl

import certifi
import pytest
import trustme
from OpenSSL import SSL

from topicspider.authorities import tls_context
from topicspider.errors import UserError
from topicspider.net.tls import VerifyingPolicy

PUBLIC, OWN, STRANGER = trustme.CA(), trustme.CA(), trustme.CA()


@pytest.fixture(autouse=True)
def a_system_without_authorities(tmp_path, monkeypatch):
    PUBLIC.cert_pem.write_to_path(public := tmp_path / "public.pem")
    monkeypatch.setattr(certifi, "where", lambda: str(public))
    monkeypatch.setattr(SSL.Context, "set_default_verify_paths", lambda context: None)
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)


def is_accepted(host, certificate):
    certificate.configure_cert(context := SSL.Context(SSL.TLS_METHOD))
    server = SSL.Connection(context)
    policy = VerifyingPolicy(lambda: SSL.Context(SSL.TLS_METHOD))
    client = policy.creatorForNetloc(host.encode(), 443).clientConnectionForTLS(None)
    server.set_accept_state()
    client.set_connect_state()
    while True:
        try:
            client.do_handshake()
            return True
        except SSL.WantReadError:
            server.bio_write(client.bio_read(2**16))
            with contextlib.suppress(SSL.WantReadError):
                server.do_handshake()
            client.bio_write(server.bio_read(2**16))
        except SSL.Error as error:
            assert "certificate verify failed" in str(error)
            return False


@pytest.mark.parametrize(
    ("host", "name", "fits"),
    [
        ("sky.example", "sky.example", True),
        ("sky.example.", "sky.example", True),
        ("sea.example", "sky.example", False),
        ("my_blog.sky.example", "*.sky.example", True),
        ("xn--bcher-kva.sky.example", "*.sky.example", True),
        ("xn--bcher-kva.sky.example", "bücher.sky.example", True),
        ("xn--bcher-kva.sky.example", "*.sea.example", False),
        ("xn--bcher-kva.sky.example", "www.sky.example", False),
        ("xn--bcher-kva.a.sky.example", "*.sky.example", False),
        ("127.0.0.1", "127.0.0.1", True),
        ("[::1]", "::1", True),
        ("127.0.0.2", "127.0.0.1", False),
    ],
)
def test_a_certificate_must_name_the_host(host, name, fits):
    assert is_accepted(host, PUBLIC.issue_cert(name)) == fits


def test_a_certificate_for_a_person_fits_no_host():
    assert not is_accepted("sky.example", PUBLIC.issue_cert("ann@sky.example", common_name="sky.example"))


def test_ssl_cert_file_adds_an_authority(tmp_path, monkeypatch):
    certificates = [authority.issue_cert("sky.example") for authority in (PUBLIC, OWN, STRANGER)]
    assert [is_accepted("sky.example", one) for one in certificates] == [True, False, False]
    OWN.cert_pem.write_to_path(own := tmp_path / "own.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(own))
    assert [is_accepted("sky.example", one) for one in certificates] == [True, True, False]
    trusted = tls_context().get_ca_certs(binary_form=True)
    assert all(ssl.PEM_cert_to_DER_cert(one.cert_pem.bytes().decode()) in trusted for one in (PUBLIC, OWN))


@pytest.mark.parametrize(("name", "cause"), [("missing.pem", "No such file"), ("notes.txt", "no certificate")])
def test_a_useless_ssl_cert_file_is_named(tmp_path, monkeypatch, name, cause):
    (tmp_path / "notes.txt").write_text("notes")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
    with pytest.raises(UserError, match=f"SSL_CERT_FILE.*{cause}"):
        tls_context()
