"""Tags, places, scores, forgetting and blocked words, through the routes of boards."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import write_locked
from serving import Served

AWKWARD = "a/b?c=d&e #100% + 한글\n"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("boards") / "boards.db"


@pytest.fixture(scope="module")
def server(db):
    with Served("--boards-only", "--db", db, "--rate-limit", 0) as served:
        yield served


@pytest.fixture
def name(request):
    return request.node.name[:100]


@pytest.fixture
def api(server, name):
    def call(method, path, body=None, **params):
        return server.api(method, f"boards/{name}{path}", body, **params)

    return call


@pytest.fixture
def voted(api):
    api("PUT", "", {"formula": "window"})
    counts = {"first": 5, AWKWARD: 3, "7": 1}
    api("POST", "/votes", [{"item": item, "count": count} for item, count in counts.items()])


def listed(api, **params):
    return [row["item"] for row in api("GET", "/top", **params)]


def test_a_tag_has_a_list_and_places_of_its_own(api, voted):
    api("POST", "/items", [{"item": AWKWARD, "tags": [AWKWARD]}, {"item": 7, "tags": [AWKWARD, 9]}])
    assert listed(api) == ["first", AWKWARD, "7"]
    assert listed(api, tag=AWKWARD) == [AWKWARD, "7"]
    assert api("GET", "/items", item=7)["tags"] == ["9", AWKWARD]
    assert api("GET", "/rank", item=AWKWARD) == {"rank": 2}
    assert api("GET", "/rank", item=AWKWARD, tag=AWKWARD) == {"rank": 1}
    assert api("GET", "/rank", item="first", tag=AWKWARD) == {"rank": None}

    api("POST", "/items", [{"item": AWKWARD, "tags": []}, {"item": 7, "penalty": 1}])
    assert listed(api, tag=AWKWARD) == ["7"]


def test_scores_come_in_the_order_asked_and_need_no_token(server, name, voted):
    path = f"/api/v1/boards/{name}/scores"
    anyone = server.client()
    assert anyone.post(path, json={"items": [7, "unknown", "first", AWKWARD]}).json() == [
        {"item": "7", "score": 1},
        {"item": "first", "score": 5},
        {"item": AWKWARD, "score": 3},
    ]
    long_ago = {"now": "2001-01-01T00:00:00Z"}
    assert anyone.post(path, json={"items": ["first"]}, params=long_ago).json() == []
    longest = [f"{number:01000}" for number in range(500)]
    assert anyone.post(path, json={"items": longest}).json() == []
    refused = anyone.post(path, json={"items": [*longest, "first"]})
    assert refused.status_code == 422
    assert "500" in refused.json()["detail"]


def test_scores_do_not_queue_behind_writers(server, db, name, api, voted):
    writers = 45  # more than their queue lets in
    with ThreadPoolExecutor(writers) as threads, write_locked(db):
        for _ in range(writers):
            threads.submit(api, "POST", "/votes", {"item": "other"})
        for _ in range(30):
            answer = server.owner.post(
                f"/api/v1/boards/{name}/scores", json={"items": ["first"]}, timeout=15
            )
            assert answer.json() == [{"item": "first", "score": 5}]


def test_a_voter_is_forgotten(api):
    votes = [("a", AWKWARD), ("b", AWKWARD), ("b", "other")]
    api("POST", "/votes", [{"item": item, "voter": voter} for item, voter in votes])
    assert api("DELETE", "/voters", voter=AWKWARD) == {"erased": 2}
    assert api("DELETE", "/voters", voter=AWKWARD) == {"erased": 0}
    assert [vote["voter"] for vote in api("GET", "/votes")] == ["other"]


def test_words_are_blocked_and_only_the_owner_sees_them(server, name, api):
    api("PUT", "", {"normalize": True})
    api("POST", "/votes", [{"item": term} for term in ("Best Casino", "AC/DC live", "weather")])
    api("POST", "/blocked-words", {"words": ["CASINO", "ac/dc", "spam"]})
    assert listed(api) == ["weather"]
    assert api("GET", "/blocked-words") == ["ac/dc", "casino", "spam"]
    assert server.client().get(f"/api/v1/boards/{name}/blocked-words").status_code == 401
    api("DELETE", "/blocked-words", word=["AC/DC", "spam"])
    assert sorted(listed(api)) == ["AC/DC live", "weather"]
    assert api("GET", "/blocked-words") == ["casino"]


def test_a_rising_board_that_ignores_spaces(api):
    settings = {
        "formula": "rising",
        "short_half_life": 600,
        "long_half_life": 7200,
        "period": 60,
        "normalize": True,
        "ignore_spaces": True,
    }
    assert api("PUT", "", settings).items() >= settings.items()
    api("POST", "/votes", [{"item": term} for term in ("아이폰 17", "아이폰17", "아이폰 17")])
    assert [(row["item"], row["points"]) for row in api("GET", "/top")] == [("아이폰 17", 3)]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("PUT", "new", {"formula": "rising", "long_half_life": 60}, 422, "short_half_life"),
        ("PUT", "new", {"ignore_spaces": True}, 422, "normalize"),
        ("POST", "new/items", {"item": "a", "tags": list(range(33))}, 422, "32"),
        ("POST", "new/items", {"item": "a", "tags": "sport"}, 422, "tags"),
        ("POST", "new/scores", {"items": ["a"]}, 404, "no board"),
        ("GET", "new/rank?item=a", None, 404, "no board"),
        ("DELETE", "new/voters?voter=u", None, 404, "no board"),
        ("POST", "new/blocked-words", {"words": ["a"]}, 404, "no board"),
        ("POST", "plain/blocked-words", {"words": ["a"]}, 422, "normalize"),
        ("GET", "plain/top?tag=", None, 422, "tag"),
        ("DELETE", "plain/voters?voter=", None, 422, "voter"),
    ],
)
def test_a_refusal_gives_its_cause_and_makes_no_board(server, method, path, body, status, cause):
    server.api("PUT", "boards/plain", {})
    answer = server.owner.request(method, f"/api/v1/boards/{path}", json=body)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert server.owner.get("/api/v1/boards/new").status_code == 404
