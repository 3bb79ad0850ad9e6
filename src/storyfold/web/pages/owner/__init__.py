"""The owner's pages."""

from storyfold.web.pages.owner import edits, feeds, links, merging, overview, storylines, watches

ROUTERS = (
    overview.router,
    feeds.router,
    watches.router,
    edits.router,
    merging.router,
    links.router,
    storylines.router,
)
