"""The proxy settings that the docs give, on a real nginx."""

import http.client
import re
from urllib.parse import quote

import pytest
import servers
from samples import ROOT, about
from serving import TOKEN, Served, post

EXAMPLES = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text("utf-8"), re.S)


@pytest.fixture(
    scope="module", params=list(zip(["", "/news"], EXAMPLES, strict=True)), ids=["root", "path"]
)
def proxied(request, tmp_path_factory):
    """nginx, the site's path on it, and the server behind."""
    (path, example), nginx = request.param, servers.Nginx()
    db = tmp_path_factory.mktemp("proxied") / "news.db"
    with Served("--db", db, "--proxy", "127.0.0.1", "--public-url", nginx.url + path) as server:
        nginx.locations = example.replace("http://127.0.0.1:8000", server.url)
        with servers.needed(), nginx:
            yield nginx, path, server


def asked(nginx, target, method="GET"):
    """With the target exactly as it is written."""
    connection = http.client.HTTPConnection("127.0.0.1", nginx.port)
    connection.request(method, target, headers={"Authorization": f"Bearer {TOKEN}"})
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


@pytest.mark.parametrize(
    "spelling",
    [
        "/metrics",
        "/metrics?a",
        "//metrics",
        "/%6detrics",
        "/metrics%0A",
        "/a/../metrics",
        "%2Fmetrics",
    ],
)
def test_the_metrics_stay_behind_the_proxy(proxied, spelling):
    nginx, path, server = proxied
    assert "storyfold_database_up" in server.client().get("/metrics").text
    assert asked(nginx, f"{path}/metrics")[0] == 403
    for target in (path + spelling, path + path + spelling, spelling):
        assert "storyfold_database_up" not in asked(nginx, target)[1]


@pytest.mark.parametrize("id_", ["https://example.com/a//b?c=d&e#f", "a/../b", "100%25 기사"])
def test_an_id_reaches_the_server_as_it_was_sent(proxied, id_):
    nginx, path, server = proxied
    server.api("POST", "articles", [about(id_, id=id_, url=f"https://example.com/{len(id_)}")])
    route = f"{path}/api/v1/articles/{quote(id_, safe='')}"
    assert about(id_)["title"] in asked(nginx, route)[1]
    assert asked(nginx, f"{path}/out?article={quote(id_, safe='')}")[0] == 303
    assert [asked(nginx, route, "DELETE")[0] for _ in range(2)] == [204, 404]


def test_the_owner_can_sign_in_through_the_proxy(proxied):
    nginx, path, server = proxied
    client = server.client()
    client.base_url = nginx.url + path
    assert client.get(nginx.url + path, follow_redirects=True).is_success
    assert client.get(f"{nginx.url}{path}?sort=newest", follow_redirects=True).url.query
    assert client.get("/static/style.css").is_success
    assert post(client, "/owner/sign-in", token=TOKEN).headers["location"] == f"{path}/owner"
    assert client.get("/owner/opml").is_success
