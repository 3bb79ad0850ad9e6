"""Grouping and deduping without storing anything."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel

from storyfold.errors import collected_warnings
from storyfold.tables.cells import to_json
from storyfold.web.api.articles import DateOrder, Rows, Timezone, table_of_body
from storyfold.web.rate_limits import COST_OF_GROUPING
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(tags=["stateless"])


class Grouped(BaseModel):
    story_ids: list[str]
    stories: list[dict[str, Any]]
    notes: list[str]


class Deduped(BaseModel):
    original: list[int]
    similarity: list[float]
    notes: list[str]


@router.post("/group", response_model=Grouped)
def group(
    site: CurrentSite,
    request: Request,
    rows: Rows,
    tightness: float = 1.0,
    timezone: Timezone = "UTC",
    date_order: DateOrder = None,
) -> Response:
    """Group articles into stories: a story id for each row, and the stories, largest first."""
    from storyfold.batch.documents import story_document
    from storyfold.batch.group import group

    site.charge(request, COST_OF_GROUPING)
    with collected_warnings() as notes:
        table = table_of_body(rows)
        result = group(table.rows, tightness=tightness, timezone=timezone, date_order=date_order)
    answer = {
        "story_ids": result.story_ids,
        "stories": [story_document(story) for story in result.stories],
        "notes": notes,
    }
    # Half a surrogate pair, as cut texts have, goes out as the escape that JSON would use.
    body = to_json(answer).encode(errors="backslashreplace")
    return Response(body, media_type="application/json")


@router.post("/dedupe")
def dedupe(
    site: CurrentSite,
    request: Request,
    texts: Annotated[list[str], Body(max_length=MOST_ROWS)],
    method: Literal["minhash", "simhash"] = "minhash",
    threshold: Annotated[float | None, Query(description="minhash: 0.8 by default.")] = None,
    distance: Annotated[int | None, Query(description="simhash: 3 by default.")] = None,
) -> Deduped:
    """For each text, the position of its original, which for an original is its own."""
    from storyfold.copies.dedupe import dedupe

    site.charge(request, COST_OF_GROUPING)
    with collected_warnings() as notes:
        found = dedupe(texts, method=method, threshold=threshold, distance=distance)
    return Deduped(
        original=found.original.tolist(), similarity=found.similarity.tolist(), notes=notes
    )
