"""TLS that a URL asks for is used, or the call fails. The servers take nothing but TLS."""

import shutil

import pytest
import servers
import trustme

from storyfold import Board, InputError, StoreError

AUTHORITY = trustme.CA()


def with_certificate(server):
    """It is for 127.0.0.1, and so not for localhost."""
    issued = AUTHORITY.issue_cert("127.0.0.1")
    AUTHORITY.cert_pem.write_to_path(server.folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(server.folder / "other.pem")
    issued.cert_chain_pems[0].write_to_path(server.folder / "cert.pem")
    issued.private_key_pem.write_to_path(key := server.folder / "key.pem")
    key.chmod(0o600)
    if server.user:
        shutil.chown(key, server.user)
    return server.folder


@pytest.fixture(scope="module")
def mariadb():
    server = servers.MariaDB()
    folder = with_certificate(server)
    server.options = [f"--ssl-{name}={folder}/{name}.pem" for name in ("ca", "cert", "key")]
    with servers.needed(), server:
        server.ask("CREATE USER secure@'127.0.0.1' REQUIRE SSL")
        server.ask("GRANT ALL ON *.* TO secure@'127.0.0.1'")
        yield server.fresh_url().replace("root@", "secure@"), folder


@pytest.fixture(scope="module")
def postgresql():
    server = servers.PostgreSQL()
    folder = with_certificate(server)
    (folder / "hba").write_text("hostssl all all 127.0.0.1/32 trust\n")
    server.options = [
        "--ssl=on",
        f"--ssl-cert-file={folder}/cert.pem",
        f"--ssl-key-file={folder}/key.pem",
        f"--hba-file={folder}/hba",
    ]
    with servers.needed(), server:
        yield server.fresh_url(), folder


@pytest.fixture(scope="module")
def redis():
    server, port = servers.Redis(), servers.free_port()
    folder = with_certificate(server)
    server.options = (
        f"--tls-port {port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
    ).split()
    with servers.needed(), server:
        yield f"127.0.0.1:{port}/0", folder


def works(url):
    with Board("posts", store=url, timeout=2) as board:
        return board.vote("a")


ENCRYPTING = ["ssl=true", "ssl-mode=REQUIRED", "sslmode=require", "useSSL=true", "tls=1"]
CHECKING = [
    "ssl-mode=VERIFY_CA&ssl-ca={}",
    "ssl-mode=REQUIRED&ssl-ca={}",
    "ssl_ca={}&ssl_verify_cert=true",
    "ssl_ca={}&ssl_check_hostname=false",
]
CHECKING_THE_HOST = [
    "ssl-mode=VERIFY_IDENTITY&ssl-ca={}",
    "sslmode=verify-full&sslrootcert={}",
    "ssl_ca={}&ssl_verify_identity=true",
    'ssl={{"rejectUnauthorized":true}}&ssl_ca={}',
]


@pytest.fixture(params=["mariadb", "postgresql"])
def secure(request):
    return request.getfixturevalue(request.param)


def test_these_servers_refuse_a_plain_connection(secure):
    with pytest.raises(StoreError):
        works(f"{secure[0]}?ssl-mode=DISABLED")


@pytest.mark.parametrize("options", ENCRYPTING)
def test_tls_is_used(secure, options):
    assert works(f"{secure[0]}?{options}")


@pytest.mark.parametrize("options", [*CHECKING, *CHECKING_THE_HOST, "ssl_ca={}"])
def test_a_certificate_from_another_authority_is_refused(secure, options):
    url, folder = secure
    assert works(f"{url}?{options.format(folder / 'ca.pem')}")
    with pytest.raises(StoreError, match="certificate"):
        works(f"{url}?{options.format(folder / 'other.pem')}")


@pytest.mark.parametrize("options", CHECKING_THE_HOST)
def test_a_certificate_for_another_host_is_refused(secure, options):
    url, folder = secure[0].replace("127.0.0.1", "localhost"), secure[1]
    assert works(f"{url}?{CHECKING[0].format(folder / 'ca.pem')}")
    with pytest.raises(StoreError, match="certificate"):
        works(f"{url}?{options.format(folder / 'ca.pem')}")


@pytest.mark.parametrize("options", ["ssl_verify_cert=true", "sslaccept=strict"])
def test_a_check_that_names_no_authority_still_checks(secure, options):
    with pytest.raises(StoreError, match="certificate"):
        works(f"{secure[0]}?{options}")


@pytest.mark.parametrize("kind", ["mariadb", "postgresql"])
@pytest.mark.parametrize("options", [*ENCRYPTING, *CHECKING, "sslrootcert={}"])
def test_a_server_without_tls_is_refused(kind, options, url_of, tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    url = url_of(kind)
    assert works(f"{url}?ssl-mode=PREFERRED")
    with pytest.raises(StoreError, match="offers TLS"):
        works(f"{url}?{options.format(tmp_path / 'ca.pem')}")


@pytest.mark.parametrize("form", ["rediss://{}?", "redis://{}?ssl=true&", "redis://{}?"])
def test_redis_checks_the_authority_and_the_host(redis, form):
    place, folder = redis
    assert works(f"{form.format(place)}ssl_ca_certs={folder}/ca.pem")
    assert works(f"{form.format(place)}ssl_cert_reqs=CERT_NONE")
    for host, authority in (("127.0.0.1", "other"), ("localhost", "ca")):
        start = form.format(place.replace("127.0.0.1", host))
        with pytest.raises(StoreError, match="certificate verify failed"):
            works(f"{start}ssl_ca_certs={folder}/{authority}.pem")


@pytest.mark.parametrize(
    "option",
    ["ssl_keyfile=/", "ssl_ca_data=é", "ssl_min_version=999", "socket_read_size=-1"],
)
def test_a_redis_option_that_fails_only_on_connecting_is_explained(redis, option):
    with pytest.raises(InputError, match="an option in the URL"):
        works(f"rediss://{redis[0]}?ssl_cert_reqs=none&{option}")


@pytest.mark.parametrize("store", ["redis", "mariadb", "postgresql"])
def test_a_switch_with_no_value_asks_for_tls(url_of, store):
    with pytest.raises(StoreError, match="TLS"):
        works(f"{url_of(store)}?ssl")


def test_a_redis_without_tls_is_refused(url_of):
    url = url_of("redis")
    assert works(f"{url}?ssl=false&decode_responses=True&protocol=3")
    with pytest.raises(StoreError, match="offers TLS"):
        works(f"{url}?ssl=true")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("redis://127.0.0.1:1/0?colour=secret", "no option 'colour'"),
        ("redis://127.0.0.1:1/0?retry=3", "no option 'retry'"),
        ("redis://127.0.0.1:1/0?socket_timeout=-1", "timeout"),
        ("rediss://127.0.0.1:1/0?ssl_cert_reqs=secret", "ssl_cert_reqs"),
        ("unix:///nowhere.sock?ssl=true", "has no TLS"),
        ("mysql://127.0.0.1:1/x?ssl-mode=secret", "value of ssl-mode"),
        ("mysql://127.0.0.1:1/x?ssl=true&ssl=false", "given twice"),
        ("mysql://127.0.0.1:1/x?ssl-ca=/nowhere.pem", "PEM file"),
        ("mysql://127.0.0.1:1/x?connect_timeout=secret", "cannot be used"),
        ("mysql://127.0.0.1:1/x?compress=true", "compress"),
        ("postgresql://127.0.0.1:1/x?colour=secret", "colour"),
        ("rediss://127.0.0.1:1/0?ssl_ca_certs=/nowhere.pem", "no file at ssl_ca_certs"),
        ("redis://127.0.0.1:1/news", "is a number"),
        ("sqlite://?sslmode=require", "no TLS"),
        ("sqlite://?timeout=secret", "cannot be used"),
    ],
)
def test_an_option_that_cannot_be_used_is_named(url, message):
    with pytest.raises(InputError, match=message) as raised:
        works(url)
    assert "secret" not in str(raised.value)
