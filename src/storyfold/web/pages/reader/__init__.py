"""The pages that readers read, and the forms on them."""

from storyfold.web.pages.reader import (
    following,
    lists,
    search,
    settings,
    story,
    storyline,
    storylines,
    voting,
    watches,
)

ROUTERS = (
    lists.router,
    search.router,
    watches.router,
    story.router,
    storylines.router,
    storyline.router,
    following.router,
    voting.router,
    settings.router,
)
