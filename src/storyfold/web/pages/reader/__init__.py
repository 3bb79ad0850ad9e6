"""The pages that readers read, and the forms on them."""

from storyfold.web.pages.reader import lists, search, settings, story, voting, watches

ROUTERS = (
    lists.router,
    search.router,
    watches.router,
    story.router,
    voting.router,
    settings.router,
)
