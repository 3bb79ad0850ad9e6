"""Who gets to vote, and what a link or a form can be made to do."""

import re
import tomllib

import pytest
from samples import ROOT, about, five_articles
from serving import Served


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    flags = ("--proxy", "127.0.0.1", "--public-url", "http://news.example")
    with Served("--db", tmp_path_factory.mktemp("readers") / "news.db", *flags) as served:
        yield served


class Story:
    def __init__(self, server, topic):
        self.server, self.out = server, f"/out?article={topic}-0"
        self.id = server.api("POST", "articles", [about(topic, url="https://example.com/a b")])[
            "story_ids"
        ][0]

    def reader(self, address="192.0.2.1", **headers):
        """The address is only a header's text, as a proxy would pass it on."""
        client = self.server.client(**{"X-Forwarded-For": address}, **headers)
        client.key = re.search(
            'name="form_key" value="(.*?)"', client.get(f"/stories/{self.id}").text
        )[1]
        return client

    def keep(self, client, **fields):
        return client.post(
            f"/stories/{self.id}/keep", data={"form_key": client.key, "action": "collect", **fields}
        )

    @property
    def votes(self):
        return (
            self.server.api("GET", f"stories/{self.id}")["why"]
            .partition("from ")[2]
            .removesuffix("1 base points")
        )


def test_reloads_crawlers_and_forged_cookies_lift_nothing(server):
    story = Story(server, "a")
    for client in (
        server.client(),
        server.client(Cookie="storyfold_reader=me.forged"),
        story.reader(**{"User-Agent": "Examplebot/2.1"}),
        story.reader(**{"Sec-Purpose": "prefetch"}),
        story.reader(**{"Sec-Fetch-Site": "cross-site"}),
    ):
        assert client.get(story.out).headers["location"] == "https://example.com/a%20b"
    assert story.votes == ""
    reader = story.reader()
    for _ in range(5):
        reader.get(story.out)
    assert story.votes == "1 click, "


def test_a_loop_that_drops_its_cookies_is_one_household_but_readers_behind_a_proxy_all_count(
    server,
):
    story = Story(server, "b")
    for turn in range(12):
        story.reader(f"198.51.100.{turn}, 2001:db8::{turn}").get(story.out)
    assert story.votes == "3 click, "
    for turn in range(12):
        story.reader(f"203.0.113.{turn}").get(story.out)
    assert story.votes == "15 click, "


def test_forms_from_elsewhere_are_refused(server):
    story = Story(server, "c")
    reader, other = story.reader(), story.reader()
    assert story.keep(reader, form_key=other.key).status_code == 403
    assert (
        reader.post(
            f"/owner/stories/{story.id}/hidden", data={"form_key": reader.key, "hidden": 1}
        ).status_code
        == 403
    )
    assert (
        reader.post("/owner/sign-in", data={"form_key": reader.key, "token": "wrong"}).status_code
        == 403
    )
    assert reader.get("/owner/opml").status_code == 403
    assert story.votes == ""


@pytest.mark.parametrize(
    "target", ["https://evil.example", "//evil.example", "/\\evil.example", "/\t/evil.example"]
)
def test_nothing_is_an_open_redirect(server, target):
    story = Story(server, "d")
    assert story.keep(story.reader(), back=target).headers["location"] == "/"
    assert server.client().get("/out", params={"article": target, "url": target}).status_code == 404


def test_a_hidden_story_leads_nowhere_and_head_and_etags_work(server):
    story = Story(server, "f")
    reader = story.reader()
    assert [reader.head(path).status_code for path in ("/", "/healthz", story.out)] == [
        200,
        200,
        303,
    ]
    assert story.votes == ""
    assert (
        reader.get(
            "/feed.atom", headers={"If-None-Match": reader.get("/feed.atom").headers["ETag"]}
        ).status_code
        == 304
    )
    server.api("PATCH", f"stories/{story.id}", {"hidden": True})
    assert (reader.get(story.out).status_code, story.keep(reader).status_code) == (404, 404)


def test_a_site_under_a_path_links_within_it(tmp_path):
    with Served(
        "--db", tmp_path / "news.db", "--public-url", "https://example.com/news/"
    ) as server:
        story = Story(server, "e")
        for path in ("/", f"/stories/{story.id}", "/owner", "/docs"):
            page = server.client().get(path)
            assert {
                link[:6] for link in re.findall(r'(?:href|src|action)="(/[^"]*)', page.text)
            } == {"/news/"}
        assert "Path=/news; SameSite=lax; Secure" in page.headers["set-cookie"]
        assert (
            server.client().get("/feed.json").json()["items"][0]["url"]
            == f"https://example.com/news/stories/{story.id}"
        )


def test_every_word_is_there_in_three_languages_with_the_same_blanks():
    files = (ROOT / "src/storyfold/rendering/words").glob("*.toml")
    words = tomllib.loads("\n".join(file.read_text("utf-8") for file in files))
    blanks = {
        key: [frozenset(re.findall(r"{([a-z]+)", text)) for text in texts]
        for key, texts in words.items()
    }
    assert [key for key, each in blanks.items() if len(each) != 3 or len(set(each)) != 1] == []


def test_the_front_page_has_a_tab_for_each_language_and_no_first_outlet_on_a_tie(server):
    french = [row | {"outlet": f"Journal {n}"} for n, row in enumerate(five_articles()["fr"])]
    server.api("POST", "articles", [*french, {"title": "Twin pandas were born at the zoo today"}])
    pages = {code: server.client().get(f"/?language={code}").text for code in ("en", "fr")}
    assert ">Français</a>" in pages["en"]
    assert ["Clairval" in page.partition('class="side"')[0] for page in pages.values()] == [
        False,
        True,
    ]
    assert "2 outlets" in pages["fr"]
    assert "First:" not in pages["fr"]
