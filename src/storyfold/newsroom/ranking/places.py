"""Folding a list, so that the stories of one storyline or event take the place of the first."""

from collections.abc import Iterable, Mapping

from storyfold.newsroom.records import StorylineCard
from storyfold.newsroom.storage.counterparts.counterparts import StoredCounterparts
from storyfold.newsroom.storage.stories.stories import story_id_of
from storyfold.stories.summary.cards import Card

# After so many, each story has a place of its own. So a page's cost has a bound, and none is lost.
MOST_FOLDED = 3000


def folded_ids(stories: Iterable[str], storylines: Mapping[str, StorylineCard]) -> list[list[str]]:
    """The stories of each place. A longer stretch of the list begins with the same places."""
    places: list[list[str]] = []
    by_storyline: dict[str, list[str]] = {}
    folded = 0
    for story in stories:
        storyline = storylines.get(story)
        if storyline and storyline.id in by_storyline and folded < MOST_FOLDED:
            by_storyline[storyline.id].append(story)
            folded += 1
            continue
        places.append([story])
        if storyline:
            by_storyline[storyline.id] = places[-1]
    return places


def event_ids(card: Card) -> list[str]:
    """Its own id, and its counterparts'."""
    return [card.id, *(each.id for each in card.counterparts)]


def one_an_event(stories: Iterable[str], linked: Mapping[int, StoredCounterparts]) -> list[str]:
    """Less those that come after a counterpart."""
    others = {story_id_of(number): row.others for number, row in linked.items()}
    covered: set[str] = set()
    firsts = []
    for story in stories:
        if story not in covered:
            firsts.append(story)
            covered.update(story_id_of(other.number) for other in others.get(story, ()))
    return firsts
