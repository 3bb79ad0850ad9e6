"""The front page while articles wait to be grouped."""

import warnings

from samples import about
from serving import TOKEN

from storyfold.newsroom import InternalNewsroom
from storyfold.web.app import create_app
from storyfold.web.site import Site, SiteOptions

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about its choice of HTTP client
    from fastapi.testclient import TestClient

NOTICE = "this list is incomplete"


def test_the_front_page_tells_of_many_waiting_articles_but_not_of_a_few(ready_sql_url, monkeypatch):
    monkeypatch.setenv("STORYFOLD_TOKEN", TOKEN)
    with InternalNewsroom(ready_sql_url) as room:
        web = TestClient(create_app(Site(room, SiteOptions(rate_limit=0))))
        web.headers["Authorization"] = f"Bearer {TOKEN}"
        room.add([about("grouped")])
        web.post("/api/v1/articles?wait=false", json=[about(f"topic {n}") for n in range(99)])
        assert NOTICE not in web.get("/").text
        web.post("/api/v1/articles?wait=false", json=[about("one more")])
        assert NOTICE in web.get("/").text
        room.finish_grouping()
        assert NOTICE not in web.get("/").text
