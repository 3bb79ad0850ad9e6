"""Where an entry leads: to web pages only, and to each once."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from storyfold.feeds.addresses import is_web
from storyfold.report.briefing.contents import BriefedStory
from storyfold.report.briefing.one_line import one_line
from storyfold.stories.summary.cards import Headline

LinkKind = Literal["lead", "match", "other", "page"]

_LONGEST_URL = 2000
# A user's name before the host is either a secret or a disguise.
_PLAIN_HOST = re.compile(r"https?://[\w.:\[\]-]+(?:[/?#]|$)", re.I)
_NEVER_IN_A_URL = re.compile(r'[ <>"`\\{}|^]')


@dataclass(frozen=True, slots=True)
class Link:
    kind: LinkKind
    url: str
    outlet: str = ""
    title: str = ""


def links_of(story: BriefedStory) -> list[Link]:
    """The lead article, the matching one, other outlets' own, and the story's page."""
    links = [article_link("lead", story.card.lead)]
    if story.match:
        links.append(article_link("match", story.match))
    links += [article_link("other", other) for other in story.card.others]
    links.append(Link("page", web_url(story.url)))
    by_url: dict[str, Link] = {}
    for link in links:
        if link.url:
            by_url.setdefault(link.url, link)
    return list(by_url.values())


def web_url(url: str) -> str:
    """The URL with nothing that could end it early, or nothing if it may not be linked to."""
    if len(url) > _LONGEST_URL or not is_web(url) or not _PLAIN_HOST.match(url):
        return ""
    return _NEVER_IN_A_URL.sub(lambda found: quote(found[0]), url)


def article_link(kind: LinkKind, article: Headline) -> Link:
    return Link(kind, web_url(article.url), one_line(article.outlet), one_line(article.title))
