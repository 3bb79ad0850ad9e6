"""Articles in, one article out, and deleting one."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from storyfold.errors import collected_warnings
from storyfold.files import limits
from storyfold.newsroom import Added, arrivals_of
from storyfold.tables.columns.roles import table_options_of
from storyfold.tables.table import Row, Table, table_from_rows
from storyfold.web.api.conventions import NEEDS_TOKEN, described_as
from storyfold.web.api.schemas.stories import (
    EXAMPLE_BODY,
    EXAMPLE_TITLE,
    EXAMPLE_URL,
    WholeArticle,
    article_shape,
)
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(tags=["articles"])
_PATIENCE = 120  # seconds
# The other routes' examples go on from these: a1 and a2 make the story s1, a3 makes s2, and a5 s4.
# They have no times, so that they are news on any day.
EXAMPLE_ROWS = [
    {
        "id": "a1",
        "title": EXAMPLE_TITLE,
        "body": EXAMPLE_BODY,
        "outlet": "Wire",
        "url": EXAMPLE_URL,
    },
    {"id": "a2", "title": "Cracks close Marlow bridge", "outlet": "Herald"},
    {"id": "a3", "title": "Ferry fares rise", "outlet": "Wire"},
    {"id": "a4", "title": "Library opens late", "outlet": "Herald"},
    {"id": "a5", "title": "균열 발견된 말로 다리 통행 금지", "outlet": "한빛일보"},
]


class _ArticleRow(BaseModel):
    model_config = ConfigDict(title="ArticleRow", extra="allow")

    id: str | int = Field("", description="What tells it from all others.")
    title: str = Field("", description="Its headline.")
    body: str = Field("", description="Its text, or a summary. It may be HTML.")
    outlet: str = Field("", description="Who published it. Without one, the link's site stands in.")
    url: str = Field("", description="Its link.")
    published: str | float = Field(
        "", description="When it was published, in any usual form, such as `2026-03-02T09:00:00Z`."
    )


Rows = Annotated[
    list[Annotated[dict[str, Any], described_as(_ArticleRow)]],
    Body(
        max_length=MOST_ROWS,
        description="The articles, with titles or bodies. "
        "Other usual names for the fields, such as `headline` or `link`, are found too.",
        examples=[EXAMPLE_ROWS],
    ),
]
Timezone = Annotated[str, Query(description="Of times that name none, such as `Asia/Seoul`.")]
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
    section: Annotated[str, Query(description="The section to file them under.")] = "",
    timezone: Timezone = "UTC",
    date_order: DateOrder = None,
) -> Receipt:
    """Store articles and group them into stories.

    An article is known by its id, or else its link: sent again it changes nothing, unless it was edited.
    """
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
def get_article(
    site: CurrentSite, id: Annotated[str, Path(description="The article's id.", examples=["a1"])]
) -> WholeArticle:
    """One article with its body. It needs the token, since the text is its publisher's."""
    found = site.newsroom.article(id)
    shown = article_shape(found.member)
    return WholeArticle(**dict(shown), body=found.member.body, story_id=found.story_id)


@router.delete("/articles/{id:path}", dependencies=NEEDS_TOKEN, status_code=204)
def delete_article(
    site: CurrentSite, id: Annotated[str, Path(description="The article's id.", examples=["a4"])]
) -> None:
    """Delete an article for good. Its id is kept, so that it does not come back."""
    site.newsroom.delete(id)
