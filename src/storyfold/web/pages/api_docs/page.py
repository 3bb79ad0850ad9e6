"""The API's reference, drawn from its OpenAPI description without any script.

A route is documented by describing it. Its tag is its subject, the first sentence of its docstring
is its summary, and its fields' `description` and `examples` make the rest. The examples are meant
to succeed on an empty server in the order in which the page shows them.
"""

import re
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from storyfold.web.api.conventions import ERRORS
from storyfold.web.pages.api_docs.examples import curl_command, example_text
from storyfold.web.pages.api_docs.fields import Field, field_of, without_references
from storyfold.web.pages.api_docs.library_records import with_library_records
from storyfold.web.pages.context import ViewContext

router = APIRouter()

_TITLES = {"stateless": "Group and dedupe", "syndication": "Atom and JSON Feed"}
_SENTENCE_END = re.compile(r"(?<=\.) ")


@dataclass(frozen=True, slots=True)
class Body:
    media_type: str
    shape: Field
    example: str


@dataclass(frozen=True, slots=True)
class Route:
    anchor: str
    method: str
    path: str
    summary: str
    remarks: str
    needs_token: bool
    path_parameters: list[Field]
    query_parameters: list[Field]
    body: Body | None
    curl: str
    status: str
    answer: Body | None
    other_statuses: dict[str, str]  # with their meanings; errors are the same for all routes


@dataclass(frozen=True, slots=True)
class Subject:
    anchor: str
    title: str
    routes: list[Route]


@router.get("/docs")
def docs(context: ViewContext) -> Response:
    openapi = with_library_records(context.request.app.openapi())
    site_url = context.site.url(context.request, "")
    errors = {status: error["description"] for status, error in ERRORS.items()}
    return context.render("api.html", subjects=subjects_of(openapi, site_url), errors=errors)


def subjects_of(openapi: dict[str, Any], site_url: str) -> list[Subject]:
    """The routes by their tags, with examples that are addressed to `site_url`."""
    paths = without_references(openapi["paths"], openapi["components"]["schemas"])
    by_tag: dict[str, list[Route]] = {}
    for path, operations in paths.items():
        for method, operation in operations.items():
            tag = operation.get("tags", ["other"])[0]
            by_tag.setdefault(tag, []).append(_route(method.upper(), path, operation, site_url))
    return [
        Subject(tag, _TITLES.get(tag, tag.capitalize()), _deletions_last(routes))
        for tag, routes in by_tag.items()
    ]


def _deletions_last(routes: list[Route]) -> list[Route]:
    """So that no example deletes what a later one needs."""
    return sorted(routes, key=lambda route: route.method == "DELETE")


def _route(method: str, path: str, operation: dict[str, Any], site_url: str) -> Route:
    description = " ".join(operation.get("description", operation["summary"]).split())
    summary, *remarks = _SENTENCE_END.split(description)
    responses = operation["responses"]
    status, *other_statuses = sorted(code for code in responses if code < "400")
    return Route(
        anchor="-".join(re.findall(r"\w+", method.lower() + path.removeprefix("/api/v1"))),
        method=method,
        path=path,
        summary=summary,
        remarks=" ".join(remarks),
        needs_token="security" in operation,
        path_parameters=_parameters(operation, "path"),
        query_parameters=_parameters(operation, "query"),
        body=_body(operation.get("requestBody", {}), is_answer=False),
        curl=curl_command(method, path, operation, site_url),
        status=status,
        answer=_body(responses[status], is_answer=True),
        other_statuses={code: responses[code]["description"] for code in other_statuses},
    )


def _parameters(operation: dict[str, Any], place: str) -> list[Field]:
    return [
        field_of(each["name"], each["schema"], is_required=each["required"])
        for each in operation.get("parameters", [])
        if each["in"] == place
    ]


def _body(message: dict[str, Any], *, is_answer: bool) -> Body | None:
    """Of a request or a response."""
    if "content" not in message:
        return None
    media_type, content = next(iter(message["content"].items()))
    is_required = message.get("required", False)
    shape = field_of("", content.get("schema", {}), is_required=is_required, is_answer=is_answer)
    return Body(media_type, shape, example_text(media_type, content, is_answer=is_answer))
