"""HTTPS, proxies and name look-ups. Names are resolved by a stub, and nothing leaves loopback."""

import asyncio
import os
import socket
import ssl
from datetime import UTC, datetime

import pytest
import trustme
from serving import Proxy, Website

from storyfold.feeds.fetch_error import FetchError
from storyfold.feeds.fetching import connecting
from storyfold.feeds.fetching.fetcher import Fetcher

PUBLIC = "127.0.0.1"  # taken for a public address in these tests
DEAD = "127.0.0.2"


@pytest.fixture(autouse=True)
def loopback_as_the_internet(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(connecting, "is_public", lambda address: address == PUBLIC)


@pytest.fixture
def authority(monkeypatch):
    trusted = trustme.CA()
    with trusted.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield trusted


def tls_for(name, authority, **validity):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name, **validity).configure_cert(context)
    return context


def fetch(url, addresses=(PUBLIC,)):
    """With no addresses, no name can be looked up."""

    async def resolver(host, port):
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return list(addresses)

    return asyncio.run(Fetcher(resolver).get(url, trusted=url)).content


def failure(url, *addresses):
    with pytest.raises(FetchError) as raised:
        fetch(url, *addresses)
    assert "secret" not in str(raised.value)
    return str(raised.value)


def test_https_with_an_authority_of_ones_own(authority):
    with Website(tls_for("news.example", authority)) as site:
        site.pages["/feed"] = "news"
        assert fetch(f"https://news.example:{site.server_port}/feed") == b"news"
        assert site.requests[0].headers["Host"] == f"news.example:{site.server_port}"


LONG_AGO = {
    "not_before": datetime(2001, 1, 1, tzinfo=UTC),
    "not_after": datetime(2002, 1, 1, tzinfo=UTC),
}
BAD_CERTIFICATES = {
    "unable to get local issuer": lambda _: tls_for("news.example", trustme.CA()),
    "has expired": lambda authority: tls_for("news.example", authority, **LONG_AGO),
    "not valid for 'news.example'": lambda authority: tls_for("other.example", authority),
}


@pytest.mark.parametrize("cause", BAD_CERTIFICATES)
@pytest.mark.parametrize("by_proxy", [False, True])
def test_a_bad_certificate_is_refused_in_words(authority, monkeypatch, cause, by_proxy):
    with Website(BAD_CERTIFICATES[cause](authority)) as site, Proxy(site) as proxy:
        if by_proxy:
            monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        said = failure(f"https://news.example:{site.server_port}/?key=secret")
        assert said.startswith("The certificate is refused")
        assert cause in said
        assert "SSL_CERT_FILE" in said
        assert (len(site.requests), len(proxy.requests)) == (0, by_proxy)


def test_a_dead_address_is_passed_over_but_does_not_hide_a_bad_certificate(authority):
    with Website(tls_for("news.example", authority)) as site, socket.socket() as deaf:
        deaf.bind((DEAD, site.server_port))
        site.pages["/"] = "news"
        assert fetch(f"https://news.example:{site.server_port}", [DEAD, PUBLIC]) == b"news"
        assert "certificate" in failure(f"https://b.example:{site.server_port}", [PUBLIC, DEAD])


def test_a_missing_file_of_certificates_is_named(monkeypatch, tmp_path, website):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    assert "SSL_CERT_FILE" in failure(website.url)


@pytest.mark.parametrize("form", ["http://me:pass@{}", "me:pass@{}"])
def test_http_goes_through_the_proxy(monkeypatch, form):
    with Proxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", form.format(proxy.url.removeprefix("http://")))
        proxy.pages["http://news.example/feed"] = "news"
        assert fetch("http://news.example/feed") == b"news"
        assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6cGFzcw=="


@pytest.mark.parametrize("proxy_has_tls", [False, True])
def test_https_goes_through_a_tunnel_that_keeps_its_secrets(authority, monkeypatch, proxy_has_tls):
    proxy_tls = tls_for("127.0.0.1", authority) if proxy_has_tls else None
    with Website(tls_for("news.example", authority)) as site, Proxy(site, proxy_tls) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        site.pages["/feed"] = "news"
        assert fetch("https://me:secret@news.example/feed") == b"news"
        (asked,) = proxy.requests
        assert (asked.command, asked.path) == ("CONNECT", "news.example:443")
        assert "Authorization" not in asked.headers
        assert site.requests[0].headers["Authorization"] == "Basic bWU6c2VjcmV0"


@pytest.mark.parametrize("exempt", ["*", "a.example, news.example", ".example", "news.example:{}"])
def test_no_proxy_is_heeded(monkeypatch, website, exempt):
    with Proxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("no_proxy", exempt.format(website.server_port))
        website.pages["/"] = "news"
        assert fetch(f"http://news.example:{website.server_port}/") == b"news"


def test_the_owners_private_host_is_not_sent_to_the_proxy(monkeypatch, website):
    monkeypatch.setattr(connecting, "is_public", lambda address: False)
    with Proxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        website.pages["/"] = "news"
        assert fetch(website.url) == b"news"


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_dead_proxy_is_named(monkeypatch, scheme):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        monkeypatch.setenv(f"{scheme}_proxy", f"http://me:secret@127.0.0.1:{port}")
        said = failure(f"{scheme}://news.example/")
    assert f"through the proxy. Check {scheme.upper()}_PROXY" in said


def test_a_proxy_that_refuses_a_tunnel_is_named(monkeypatch):
    with Proxy() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert "The proxy answered 403 Forbidden" in failure("https://news.example/")


@pytest.mark.parametrize("setting", ["socks5://me:secret@127.0.0.1:1", "http://me:secret"])
def test_a_proxy_setting_that_cannot_be_used_is_named(monkeypatch, setting):
    monkeypatch.setenv("HTTP_PROXY", setting)
    assert "HTTP_PROXY is not an http or https address" in failure("http://news.example/")


def test_without_dns_a_proxy_fetches_the_owners_host_and_no_other(monkeypatch):
    with Proxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        proxy.pages["http://news.example/feed"] = "news"
        proxy.pages["http://news.example/away"] = (302, {"Location": "http://inner.example/"}, "")
        assert fetch("http://news.example/feed", []) == b"news"
        assert "may be private" in failure("http://news.example/away", [])
        assert [each.headers["Host"] for each in proxy.requests] == ["news.example"] * 2


@pytest.mark.parametrize("url", ["http://me:secret@wiki.example/", "http://wiki.example/?key=1"])
def test_a_failed_look_up_does_not_hand_a_private_feeds_secrets_to_the_proxy(monkeypatch, url):
    with Proxy() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert "name is unknown" in failure(url, [])
        assert not proxy.requests


def test_a_failed_look_up_is_told_in_words(monkeypatch, storyfold_command, tmp_path):
    def fail(*_, **__):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    ran = storyfold_command("feeds", "add", "news.example/?key=secret", "--db", tmp_path / "a.db")
    assert ran.code != 0
    assert " ".join(ran.err.split()).endswith(
        "?key=***: The host's name is unknown. Check the address, and this machine's DNS."
    )
