"""What all routes of the API have in common: the token, paging, and how errors look."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query, Request
from fastapi.security import HTTPBearer
from pydantic import AwareDatetime, BaseModel, ConfigDict

_bearer = HTTPBearer(
    auto_error=False, description="The token in STORYFOLD_TOKEN, or the one made at first start."
)


class Problem(BaseModel):
    detail: str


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


def cost_of_offset(offset: int) -> int:
    """In credits: what is skipped has to be ranked too."""
    return offset // 100
