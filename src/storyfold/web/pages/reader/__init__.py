"""The pages that readers read, and the forms on them."""

from storyfold.web.pages.reader import lists, settings, story, voting

ROUTERS = (lists.router, story.router, voting.router, settings.router)
