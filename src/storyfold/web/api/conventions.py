"""What all routes of the API have in common: the token, paging, errors, and ways to describe them."""

from collections.abc import Mapping, Sized
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Path, Query, Request, Response
from fastapi.security import HTTPBearer
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, WithJsonSchema

from storyfold.tables.cells import to_json

_bearer = HTTPBearer(
    auto_error=False, description="The token in STORYFOLD_TOKEN, or the one made at first start."
)


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, and what to do about it.")


class RequestBody(BaseModel):
    """A misspelt field is an error, not something to ignore."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


def require_token(request: Request) -> None:
    if not request.scope.get("has_token"):
        message = "This needs the token. Send it in the header Authorization: Bearer TOKEN."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _token(request: Request, _: Annotated[object, Depends(_bearer)]) -> None:
    require_token(request)


NEEDS_TOKEN = [Depends(_token)]
ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        400: "The body is not JSON.",
        401: "The token is missing or wrong.",
        404: "There is no such thing.",
        413: "The body is too large.",
        422: "The input cannot be used.",
        429: "Too many requests; see Retry-After.",
        503: "The database or Redis is away. Trying again is safe.",
    }.items()
}
Count = Annotated[int, Query(ge=0, le=500, description="How many to give.")]
Offset = Annotated[int, Query(ge=0, le=100_000, description="How many to skip.")]
Now = Annotated[AwareDatetime | None, Query(description="Rank as of this time.")]
Zone = Annotated[
    str, Query(max_length=100, description="Whose days they are, such as `Asia/Seoul` or `+09:00`.")
]
StoryId = Annotated[str, Path(description="The story's id.", examples=["s1"])]
StorylineId = Annotated[str, Path(description="The storyline's id.", examples=["t1"])]
WatchId = Annotated[int, Path(description="As the list of watches has it.", examples=[1])]
VoteKey = Annotated[
    str | None,
    Field(description="Makes an anonymous vote safe to send again. With a `voter` it is ignored."),
]
NextOffset = Annotated[
    int | None,
    Field(description="The `offset` of the next page; null on the last.", examples=[None]),
]
Notes = Annotated[
    list[str], Field(description="Warnings about the input, for a person to read.", examples=[[]])
]


def next_offset_of(found: Sized, count: int, offset: int) -> int | None:
    """`found` was asked for with one more than `count`, which tells whether there is another page."""
    return offset + count if len(found) > count else None


def json_response(
    value: object,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    media_type: str = "application/json",
) -> Response:
    """Half a surrogate pair, as cut texts have, goes out as the escape that JSON would use."""
    return Response(to_json(value).encode(errors="backslashreplace"), status, headers, media_type)


def described_as(model: type[BaseModel]) -> WithJsonSchema:
    """Gives a dict the model's fields in OpenAPI, without checking it against them."""
    return WithJsonSchema(model.model_json_schema())


def example_answer(
    example: object, media_type: str = "application/json"
) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`, where its fields' own examples would not fit the request's."""
    return {200: {"content": {media_type: {"example": example}}}}
