"""The API's reference at /docs: it is complete, its examples work, and it can be read on a phone."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from typing import Annotated, NamedTuple

import lxml.html
import pytest
from browsing import serious
from fastapi import FastAPI, Query
from pydantic import BaseModel, Field
from servers import needed, program
from serving import TOKEN, Served

from storyfold.web.pages.api_docs.page import subjects_of

PUBLIC_URL = "https://example.com/news"
FEED = '<rss version="2.0"><channel><title>Wire</title></channel></rss>'


class Shown(NamedTuple):
    """A route as the page has it."""

    method: str
    path: str
    curl: str
    status: str
    answer: str
    element: lxml.html.HtmlElement


class Answer(NamedTuple):
    status: str
    body: str


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Served("--db", tmp_path_factory.mktemp("docs") / "news.db") as served:
        yield served


def text_at(element, xpath):
    return element.xpath(f"string({xpath})")


def routes_shown(server):
    page = lxml.html.fromstring(server.client().get("/docs").text)
    return [
        Shown(
            method=text_at(route, "summary/code/b"),
            path=text_at(route, "summary/code/span"),
            curl=text_at(route, ".//pre[@class='curl']"),
            status=text_at(route, ".//span[@class='code']"),
            answer=text_at(route, "div[@class='exchange answer']//pre"),
            element=route,
        )
        for route in page.find_class("route")
    ]


def fields_shown(route, side):
    (part,) = route.element.find_class(side)
    return {name.text for name in part.find_class("name")}


def fields_described(part, schemas):
    """Every property's name anywhere under a part of an OpenAPI description."""
    if isinstance(part, list):
        return {name for each in part for name in fields_described(each, schemas)}
    if not isinstance(part, dict):
        return set()
    if "$ref" in part:
        return fields_described(schemas[part["$ref"].split("/")[-1]], schemas)
    return {*part.get("properties", ()), *fields_described(list(part.values()), schemas)}


def paste(command):
    """Run an example in a shell. It may name no address but this machine's."""
    assert set(re.findall(r"https?://([^/:]+)", command)) == {"127.0.0.1"}, command
    assert "notify" not in command  # the server would send to it
    with needed():
        folder = Path(program("curl")).parent
    ran = subprocess.run(
        ["/bin/sh", "-c", command + r" -sS -w '\n%{http_code}'"],
        env={"PATH": str(folder), "STORYFOLD_TOKEN": TOKEN},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    body, _, status = ran.stdout.rpartition("\n")
    return Answer(status, body)


def assert_same_keys(example, real, place):
    if isinstance(example, dict) and isinstance(real, dict):
        assert example.keys() == real.keys(), place
        for key in example:
            assert_same_keys(example[key], real[key], f"{place} {key}")
    elif isinstance(example, list) and isinstance(real, list):
        for one, other in zip(example, real, strict=False):
            assert_same_keys(one, other, place)
    elif example is not None and real is not None:
        assert type(example) is type(real), place


def assert_works(route, command):
    answer = paste(command)
    assert answer.status == route.status, (command, answer.body)
    if route.answer.startswith(("{", "[")):
        assert_same_keys(json.loads(route.answer), json.loads(answer.body), route.path)


def test_every_route_shows_its_fields_and_an_example(server):
    openapi = server.client().get("/openapi.json").json()
    schemas = openapi["components"]["schemas"]
    operations = {
        (method.upper(), path): operation
        for path, methods in openapi["paths"].items()
        for method, operation in methods.items()
    }
    routes = routes_shown(server)
    assert sorted((route.method, route.path) for route in routes) == sorted(operations)
    for route in routes:
        operation = operations[route.method, route.path]
        parameters = {each["name"] for each in operation.get("parameters", ())}
        sent = fields_described(operation.get("requestBody"), schemas)
        answered = fields_described(operation["responses"][route.status], schemas)
        assert fields_shown(route, "request") == parameters | sent, route.path
        assert fields_shown(route, "answer") == answered, route.path
        assert text_at(route.element, "summary/span[@class='purpose']").endswith("."), route.path
        assert bool(route.answer) == (route.status != "204"), route.path
        assert bool(route.element.find_class("token")) == ("security" in operation), route.path
        assert ("$STORYFOLD_TOKEN" in route.curl) == ("security" in operation), route.path


def test_every_field_has_a_meaning(server):
    unexplained = [
        (route.method, route.path, text_at(term, "code"))
        for route in routes_shown(server)
        for term in route.element.iter("dt")
        if not text_at(term.getnext(), "p").strip()
    ]
    assert unexplained == []


def test_the_token_is_not_shown_even_to_its_owner(server):
    assert TOKEN not in server.owner.get("/docs").text


def test_the_examples_work_from_top_to_bottom_on_an_empty_server(server, website):
    website.pages["/feed"] = FEED
    for route in routes_shown(server):
        assert_works(route, route.curl.replace("https://example.com", website.url))


def test_a_server_of_boards_under_a_path_shows_its_own_routes_at_its_own_address(tmp_path):
    flags = ("--boards-only", "--public-url", f"{PUBLIC_URL}/")
    with Served("--db", tmp_path / "boards.db", *flags) as server:
        routes = routes_shown(server)
        others = {route.path for route in routes if "/boards/" not in route.path}
        assert others == {"/healthz", "/metrics"}
        for route in routes:
            assert f"{PUBLIC_URL}/" in route.curl
            # As the proxy would pass it on.
            assert_works(route, route.curl.replace(PUBLIC_URL, server.url))


def test_a_new_route_is_documented_by_describing_its_fields():
    class Note(BaseModel):
        text: str = Field(max_length=1000, description="What it says.", examples=["it's $5 `now`"])
        replies: list["Note"] = []

    app = FastAPI()

    @app.post("/notes", tags=["notes"])
    def add_note(note: Note, to: Annotated[str, Query(examples=["A & B"])], copies: int = 2):
        """Add a note. It is kept."""

    (subject,) = subjects_of(app.openapi(), "http://127.0.0.1")
    (route,) = subject.routes
    assert (subject.title, route.summary, route.remarks) == ("Notes", "Add a note.", "It is kept.")
    assert [(each.name, each.is_required, each.default) for each in route.query_parameters] == [
        ("to", True, ""),
        ("copies", False, "2"),
    ]
    text, replies = route.body.shape.fields
    assert (text.meaning, text.limits) == ("What it says.", ["at most 1,000 characters"])
    assert replies.kind == "list of objects"
    words = shlex.split(route.curl)
    assert "http://127.0.0.1/notes?to=A+%26+B" in words
    assert json.loads(words[-1]) == {"text": "it's $5 `now`"}


def test_the_page_can_be_read_on_a_phone(server, page_with):
    page = page_with(server.url, viewport={"width": 390, "height": 800})
    page.goto("/docs")
    assert page.locator("main script").count() == 0
    page.click(".index >> text=Boards")
    votes = page.locator("#post-boards-name-votes")
    assert "Record a vote" in votes.inner_text()
    assert "curl" not in votes.inner_text()
    votes.locator("summary").press("Enter")
    assert f"curl -X POST {server.url}/api/v1/boards/posts/votes" in votes.inner_text()
    # These two have every kind of markup between them, and axe is slow on the whole.
    page.click("#get-stories-id summary")
    assert serious(page) == []

    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (390, 900, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
