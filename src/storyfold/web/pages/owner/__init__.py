"""The owner's pages."""

from storyfold.web.pages.owner import edits, feeds, merging, overview

ROUTERS = (overview.router, feeds.router, edits.router, merging.router)
