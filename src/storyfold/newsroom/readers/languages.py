"""Showing an event once, by its story in the language that a reader likes best."""

from collections.abc import Collection, Mapping, Sequence

from storyfold.newsroom.ranking.places import event_ids
from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.stories.summary.cards import Card


def story_for_event(
    card: Card,
    listed: Mapping[str, Card],
    unmuted: Collection[str],
    kept: Mapping[str, Card],
    *,
    languages: Sequence[str],
    mutes: Mutes,
) -> Card | None:
    """The story that stands for this one's event. It is the same for each story of the event.

    Args:
        card: Of a story in the list.
        listed: By id, the stories that pass the list's filter, with this one's counterparts.
        unmuted: The ids of those that the reader has not muted.
        kept: Those that the list would show, as it would show them.
        languages: The reader's, the best first. Without any of them, the oldest story is taken.
        mutes: The reader's. An event is muted in every language if it is in one, unless that is
            only by its outlets there.
    """
    ids = [id_ for id_ in event_ids(card) if id_ in listed]
    if any(id_ not in unmuted and not mutes.has_all_outlets(listed[id_]) for id_ in ids):
        return None

    def liking(story: Card) -> tuple[int, int]:
        place = languages.index(story.language) if story.language in languages else len(languages)
        return place, story_number_of(story.id)

    return min((kept[id_] for id_ in ids if id_ in kept), key=liking, default=None)
