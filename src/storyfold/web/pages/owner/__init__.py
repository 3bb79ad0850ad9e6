"""The owner's pages."""

from storyfold.web.pages.owner import (
    edits,
    feeds,
    links,
    merging,
    overview,
    stories,
    storylines,
    watches,
)

ROUTERS = (
    overview.router,
    feeds.router,
    watches.router,
    edits.router,
    stories.router,
    merging.router,
    links.router,
    storylines.router,
)
