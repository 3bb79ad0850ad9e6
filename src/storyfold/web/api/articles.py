"""Articles in, one article out, and deleting one."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response

from storyfold.errors import collected_warnings
from storyfold.files import limits
from storyfold.newsroom import Added, arrivals_of
from storyfold.tables.roles import table_options_of
from storyfold.tables.table import Row, Table, table_from_rows
from storyfold.web.api.conventions import NEEDS_TOKEN
from storyfold.web.api.schemas import WholeArticle, article_shape
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(tags=["articles"])
_PATIENCE = 120  # seconds
_EXAMPLE = {
    "id": "a1",
    "title": "Bridge closes",
    "body": "...",
    "outlet": "Wire",
    "url": "https://example.com/1",
    "published": "2026-03-02T09:00:00Z",
}
Rows = Annotated[list[dict[str, Any]], Body(max_length=MOST_ROWS, examples=[[_EXAMPLE]])]
Timezone = Annotated[str, Query(description="Of times that name none.")]
DateOrder = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, Query(description="For dates like 03/04/05.")
]


@dataclass(frozen=True, kw_only=True)
class Receipt(Added):
    notes: list[str]  # what the library would give as warnings


def table_of_body(rows: list[dict[str, Any]]) -> Table:
    for place, row in enumerate(rows):
        limits.check_record(f"body[{place}]", row)
    given: list[Row] = list(rows)
    return table_from_rows("body", given)


@router.post(
    "/articles",
    dependencies=NEEDS_TOKEN,
    responses={202: {"model": Receipt, "description": "Stored, and waiting to be grouped."}},
)
def add_articles(
    site: CurrentSite,
    rows: Rows,
    response: Response,
    wait: Annotated[
        bool, Query(description="Answer only once the articles are in stories.")
    ] = True,
    section: str = "",
    timezone: Timezone = "UTC",
    date_order: DateOrder = None,
) -> Receipt:
    """Store articles. One is known by its id, or else its link: sent again it changes nothing, unless it was edited."""
    table = table_of_body(rows)
    table_options = table_options_of(None, timezone, date_order)
    with collected_warnings() as notes:
        arrivals = arrivals_of(table, table_options, site.newsroom.now().timestamp())
    added = site.newsroom.accept(arrivals, section=section, patience=_PATIENCE if wait else 0)
    unplaced = [id_ for id_, story in zip(added.ids, added.story_ids, strict=True) if not story]
    is_waiting = len(unplaced) > added.deleted + site.newsroom.count_removed(unplaced)
    response.status_code = 202 if is_waiting else 200
    return Receipt(**asdict(added), notes=notes)


@router.get("/articles/{id:path}", dependencies=NEEDS_TOKEN)
def get_article(site: CurrentSite, id: str) -> WholeArticle:
    """One article with its body. It needs the token, since the text is its publisher's."""
    found = site.newsroom.article(id)
    shown = article_shape(found.member)
    return WholeArticle(**dict(shown), body=found.member.body, story_id=found.story_id)


@router.delete("/articles/{id:path}", dependencies=NEEDS_TOKEN, status_code=204)
def delete_article(site: CurrentSite, id: str) -> None:
    """Delete an article for good."""
    site.newsroom.delete(id)
