"""The pages that readers read, and the forms on them."""

from storyfold.web.pages.reader import lists, muting, search, settings, voting, watches
from storyfold.web.pages.reader.story import page as story_page
from storyfold.web.pages.reader.storylines import following, listing
from storyfold.web.pages.reader.storylines import page as storyline_page

ROUTERS = (
    lists.router,
    search.router,
    watches.router,
    story_page.router,
    listing.router,
    storyline_page.router,
    following.router,
    voting.router,
    settings.router,
    muting.router,
)
