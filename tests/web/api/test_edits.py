import pytest
from samples import about
from serving import Served


@pytest.fixture
def server(url_of):
    with Served("--db", url_of("sqlite")) as server:
        rows = [
            about(topic, n, url=f"https://example.com/{topic}{n}") for topic in "ab" for n in "01"
        ]
        server.a, _, server.b, _ = server.api("POST", "articles", rows)["story_ids"]
        yield server


def sizes(server):
    return {story["id"]: story["size"] for story in server.api("GET", "stories")["stories"]}


def test_edits_are_made_listed_and_undone(server):
    a, b = server.a, server.b
    assert server.api("POST", f"stories/{b}/moves", {"articles": ["a-0"]})["size"] == 3
    server.api("POST", "removals", {"article": "b-0"})
    assert server.client().get("/out?article=b-0").status_code == 404
    assert server.owner.post("/api/v1/articles", json=[about("b", "0")]).status_code == 200
    rows = [{"id": "b-1", "story_id": "new"}, {"id": "gone", "story_id": a}]
    corrected = server.api("POST", "corrections", rows)
    assert (corrected["edit"]["articles"], len(corrected["notes"])) == (["b-1"], 1)
    server.api("PATCH", f"stories/{a}", {"title": "Mine", "hidden": True})
    edits = server.api("GET", "edits")
    assert [edit["kind"] for edit in edits] == ["hide", "retitle", "correct", "remove", "move"]

    assert server.owner.post("/api/v1/undo?edit=1").status_code == 422
    assert server.api("POST", "undo", {"edit": 1})["stories"] == [a, b]
    assert server.owner.post("/api/v1/undo", json={"edit": 1}).status_code == 404
    assert [server.api("POST", "undo") for _ in range(4)] == edits[:4]
    assert sizes(server) == {a: 2, b: 2}
    assert server.client().get("/api/v1/edits").status_code == 401
