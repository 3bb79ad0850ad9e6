import contextlib
import json
import re
import unittest

import feedparser
import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis.errors import Unsatisfiable
from samples import (
    INVENTED,
    INVENTED_STORIES,
    about,
    bcubed,
    invented,
    partition,
    read_gold,
    read_jsonl,
    rss,
)
from servers import eventually
from serving import Served, ServedAnew

import storyfold


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("api") / "news.db"


@pytest.fixture(scope="module")
def server(db):
    with Served("--db", db, "--rate-limit", 0) as served:
        yield served


def test_articles_in_stories_out_and_an_editors_changes(server):
    added = server.api(
        "POST",
        "articles",
        [
            about(topic, n, url=f"https://example.com/{topic}/{n}")
            for topic in "pq"
            for n in range(3)
        ],
        section="Mine",
    )
    p, q = added["story_ids"][::3]
    assert server.api("POST", f"stories/{q}/votes", {"voter": "u"}) == {"changed": True}
    pages = [
        server.api("GET", "stories", section="Mine", count=1, offset=offset) for offset in (0, 1)
    ]
    assert [(page["stories"][0]["id"], page["next_offset"]) for page in pages] == [
        (q, 1),
        (p, None),
    ]
    assert server.api("POST", f"stories/{q}/merges", {"into": p})["size"] == 6
    assert server.client().get(f"/api/v1/stories/{q}", follow_redirects=True).json()["id"] == p
    part = server.api("POST", f"stories/{p}/splits", {"articles": ["q-0"]})["id"]
    assert (
        server.api("PATCH", f"stories/{part}", {"title": "Secret", "hidden": True})["title"]
        == "Secret"
    )
    assert [story["id"] for story in server.api("GET", "stories", hidden=True)["stories"]] == [part]
    assert [
        server.client().get(f"/api/v1/stories{rest}").status_code
        for rest in ("?hidden=true", f"/{part}")
    ] == [401, 401]
    server.api("DELETE", "articles/p-0")
    assert [
        story["size"]
        for story in server.api("GET", "search", q=about("p")["title"][:20])["stories"]
    ] == [4]
    assert server.api("GET", "articles/p-1")["story_id"] == p


def test_bad_dates_are_noted_and_waiting_is_optional(server):
    answer = server.owner.post(
        "/api/v1/articles?wait=false", json=[{"제목": "날씨", "일자": "어제"}]
    )
    assert "1 of 1 date is unreadable" in answer.json()["notes"][0]
    eventually(lambda: server.api("GET", f"articles/{answer.json()['ids'][0]}")["story_id"])


def test_add_works_beside_the_server_and_feeds_have_one_stable_entry_a_story(
    server, db, storyfold_command
):
    def entries():
        atom = feedparser.parse(server.client().get("/feed.atom?language=zh").content)
        items = server.client().get("/feed.json?language=zh").json()["items"]
        assert (atom.bozo, [entry.id for entry in atom.entries]) == (
            False,
            [item["id"] for item in items],
        )
        return {item["id"] for item in items}

    server.api(
        "POST", "articles", [{**invented()[10], "title": invented()[10]["title"] + "\x0b<b>&"}]
    )
    before = entries()
    assert "26 new, 1 updated" in storyfold_command("add", INVENTED, "--db", db).err
    assert before < entries()
    assert len(before) == 1


def test_the_server_polls_what_is_imported(server, website):
    website.pages["/a"] = rss({"title": "Otter rescued"})
    opml = f'<opml><body><outline text="Pets"><outline xmlUrl="{website.url}/a"/></outline></body></opml>'
    assert server.owner.post(
        "/api/v1/feeds/opml", content=opml, headers={"Content-Type": "text/x-opml"}
    ).json() == {"feeds": 1, "new": 1}
    eventually(lambda: server.api("GET", "stories", section="Pets")["stories"])
    assert 'storyfold_feeds{status="ok"} 1.0' in server.client().get("/metrics").text
    assert website.url in server.owner.get("/api/v1/feeds/opml").text
    server.api("DELETE", f"feeds/{server.api('GET', 'feeds')[0]['id']}")


def test_the_stateless_routes(server):
    assert partition(server.api("POST", "group", invented())["story_ids"]) == INVENTED_STORIES
    assert server.api("POST", "dedupe", ["cat", "dog", "cat"])["original"] == [0, 1, 0]


def test_grouping_gives_storylines_only_when_asked(server):
    assert "storyline_id" not in server.api("POST", "group", invented())["stories"][0]
    stories = server.api("POST", "group", invented(), storylines=True)["stories"]
    assert {each["id"]: (each["storyline_id"], each["storyline_title"]) for each in stories} == {
        story.id: (storyline.id, storyline.title)
        for storyline in storyfold.group(invented()).storylines
        for story in storyline.stories
    }


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain"])
def test_every_json_route_names_the_header_that_a_body_lacks(server, content_type):
    routes = [
        (method, re.sub(r"{\w+}", "1", path))
        for path, methods in server.owner.get("/openapi.json").json()["paths"].items()
        for method, route in methods.items()
        if "application/json" in route.get("requestBody", {}).get("content", {})
    ]
    assert len(routes) > 20
    for method, path in routes:
        headers = {"Content-Type": content_type}
        answer = server.owner.request(method, path, content='{"item": "a"}', headers=headers)
        assert answer.status_code == 422, path
        assert "Content-Type: application/json" in answer.json()["detail"], path


def test_every_route_that_writes_needs_the_token(server):
    paths = server.client().get("/openapi.json").json()["paths"]
    stateless = ("/api/v1/group", "/api/v1/dedupe", "/api/v1/boards/{name}/scores")
    writes = [
        (method, re.sub("{.*?}", "1", path))
        for path in paths
        for method in paths[path]
        if method != "get" and path not in stateless
    ]
    assert len(writes) > 15
    for client in (server.client(), server.client(Authorization="Bearer wrong")):
        assert {client.request(method, path).status_code for method, path in writes} == {401}
    assert all(path in server.client().get("/docs").text for path in paths)


def test_boards_only_with_a_token_made_at_first_start_and_the_limits(url_of, storyfold_command):
    db = url_of("sqlite")
    with Served(
        "--boards-only", "--db", db, "--redis", url_of("redis"), "--rate-limit", 240, token=""
    ) as server:
        token = storyfold_command("serve", "--show-token", "--db", db).out.strip()
        assert token in server.log
        server.owner = server.client(Authorization=f"Bearer {token}")
        assert (
            server.api(
                "PUT", "boards/posts", {"weights": {"click": 1, "buy": 9}, "time_offset": 3600}
            )["gravity"]
            == 1.8
        )
        server.api(
            "POST",
            "boards/posts/items",
            [{"item": "a/b", "created": "2026-03-02T00:00:00Z"}, {"item": 7}],
        )
        assert (
            server.api(
                "POST", "boards/posts/votes", [{"item": "a/b", "voter": "u", "action": "buy"}] * 2
            )["counted"]
            == 1
        )
        server.api("POST", "boards/posts/votes", {"item": "c", "count": 3})
        server.api("POST", "boards/posts/merges", {"item": "c", "into": "7"})
        assert [(row["item"], row["points"]) for row in server.api("GET", "boards/posts/top")] == [
            ("7", 3),
            ("a/b", 9),
        ]
        server.api("PUT", "boards/posts/blocks", item="7")
        assert server.api("GET", "boards/posts/items", item="c")["listed"] is False
        assert (
            server.api(
                "POST", "boards/posts/withdrawals", {"item": "a/b", "voter": "u", "action": "buy"}
            )["counted"]
            == 1
        )
        server.api("DELETE", "boards/posts/items", item="a/b")
        assert server.api("GET", "boards/posts/top") == []
        assert len(server.api("GET", "boards/posts/votes")) == 1

        votes = "/api/v1/boards/posts/votes"
        assert server.owner.get("/api/v1/stories").status_code == 404
        assert server.owner.post(votes, json=[{"item": "a"}] * 10_001).status_code == 422
        assert (
            "action" in server.owner.post(votes, json={"item": "a", "action": "x"}).json()["detail"]
        )
        assert server.client().post(votes, content=bytes(3 << 20)).status_code == 413
        assert (
            server.client().post(votes, content=(bytes(1 << 20) for _ in range(3))).status_code
            == 413
        )
        anonymous, guesser = server.client(), server.client(Authorization="Bearer wrong")
        assert {anonymous.get("/api/v1/boards/posts").status_code for _ in range(400)} == {200, 429}
        assert server.owner.get("/api/v1/boards/posts").status_code == 200
        assert int([guesser.get("/healthz") for _ in range(40)][-1].headers["Retry-After"]) > 0
    with ServedAnew("--boards-only", "--db", db, token="") as server:
        assert token not in server.log


def test_no_input_gives_a_500(tmp_path):
    with Served("--db", tmp_path / "news.db", "--rate-limit", 0) as server:
        server.api("POST", "articles", invented())
        server.api("PUT", "boards/0", {})
        server.api("POST", "watches", {"name": "Bridge", "query": "bridge"})
        openapi = server.client().get("/openapi.json").json()
        # The server would send to whatever address was made up.
        for name in ("NewWatch", "WatchSettings"):
            del openapi["components"]["schemas"][name]["properties"]["notify"]
        assert '"notify"' not in json.dumps(openapi)
        schema = schemathesis.openapi.from_dict(openapi)
        for found in schema.get_all_operations():
            operation = found.ok()
            # These would have the server fetch whatever address was made up.
            if (operation.method.upper(), operation.path) in (
                ("POST", "/api/v1/feeds"),
                ("POST", "/api/v1/feeds/opml"),
                ("PATCH", "/api/v1/feeds/{id}"),
            ):
                continue
            for mode in schemathesis.GenerationMode:
                _try(server, operation.as_strategy(generation_mode=mode))
        for body in (
            b'[{"title": NaN, "id": "\\ud800"}]',
            b'[{"title": "\\ud800\\u0000", "url": 1e999}]',
            b"[" * 9999,
            b"\xff",
            b'{"item": "\\ud800"}',
        ):
            for path in (
                "articles",
                "group",
                "dedupe",
                "boards/0/votes",
                "feeds/opml",
                "watches",
                "stories/s1/merges",
            ):
                assert (
                    server.owner.post(
                        f"/api/v1/{path}",
                        content=body,
                        headers={"Content-Type": "application/json"},
                    ).status_code
                    < 500
                )
        assert server.owner.get("/healthz").json() == {"status": "ok", "waiting": 0}


def _try(server, cases):
    @settings(max_examples=15)
    @given(cases)
    def call(case):
        if "/stories/{id}" in case.path and len(str(case.body)) % 3:
            case.path_parameters["id"] = "s1"
        if "/watches/{id}" in case.path and case.method != "DELETE" and len(str(case.query)) % 3:
            case.path_parameters["id"] = 1
        if isinstance(case.body, dict):
            case.body.pop("notify", None)
        headers = {"Authorization": server.owner.headers["Authorization"]}
        answer = case.call(base_url=server.url, headers=headers, timeout=120)  # it may compile
        assert answer.status_code < 500, server.log

    # A route with no input has no wrong input.
    with contextlib.suppress(Unsatisfiable, unittest.SkipTest):
        call()


def test_story_sets_through_the_api_score_near_group(data, tmp_path):

    lost = []
    for name in (path.name.partition(".")[0] for path in sorted(data.glob("stories/*.gold.tsv"))):
        rows = read_jsonl(data / f"stories/{name}.jsonl.gz")
        gold = read_gold(data / f"stories/{name}.gold.tsv")
        with Served("--db", tmp_path / f"{name}.db") as server:
            step = max(len(rows) // 15, 50)
            for start in range(0, len(rows), step):
                server.api("POST", "articles", rows[start : start + step])
            through_api = server.api("POST", "articles", rows)["story_ids"]
        ids = [row["id"] for row in rows]
        whole, streamed = (
            bcubed(gold, dict(zip(ids, each, strict=True)))
            for each in (storyfold.group(rows).story_ids, through_api)
        )
        lost.append(whole - streamed)
    assert sum(lost) / len(lost) <= 0.02, lost
