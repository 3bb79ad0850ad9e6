"""A refusal as a page, in a reader's words. The API's messages are for programmers."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response

from storyfold.web.pages.context import PageContext, PageError

_WORDS_OF_STATUS: dict[int, str] = {
    HTTPStatus.NOT_FOUND: "problem_missing",
    HTTPStatus.METHOD_NOT_ALLOWED: "problem_method",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "problem_large",
    HTTPStatus.TOO_MANY_REQUESTS: "problem_hasty",
    HTTPStatus.SERVICE_UNAVAILABLE: "problem_away",
}


def wants_page(request: Request) -> bool:
    accepts_page = "text/html" in request.headers.get("accept", "")
    return accepts_page and not request.url.path.startswith("/api/")


def problem_page(
    request: Request, error: Exception, status: int, headers: Mapping[str, str]
) -> Response:
    """It asks nothing of the database, which may be the problem."""
    context = PageContext(request)
    key = _WORDS_OF_STATUS.get(status, "problem_value")
    if isinstance(error, PageError):
        key = error.key
    elif status == HTTPStatus.NOT_FOUND and request.url.path.startswith("/stories/"):
        key = "problem_no_story"
    elif status == HTTPStatus.NOT_FOUND and request.url.path.startswith("/storylines/"):
        key = "problem_no_storyline"
    elif status == HTTPStatus.NOT_FOUND and "/watches/" in request.url.path:
        key = "problem_no_watch"
    message = context.words(key, n=int(headers.get("Retry-After", 0)))
    page = context.render(
        "problem.html", status=status, message=message, offers_sign_in=key == "owner_only"
    )
    page.headers.update(headers)
    return page
