"""The stories that an editor is offered as a story's counterparts."""

import numpy as np

from storyfold.meaning.calibration import Calibration
from storyfold.meaning.likeness import Likeness
from storyfold.newsroom.linking.gists import unpacked
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.stories.stories import story_number_of
from storyfold.stories.summary.cards import Card

_MOST_COMPARED = 3000  # of the largest stories of its time


def likely_counterparts(db: Transaction, card: Card, count: int) -> list[Card]:
    """Those that the model finds nearest, if it has seen the story; then the largest of its time."""
    window = db.state_row.read().parsed_settings.window
    last = card.last or 0
    taken = {story_number_of(each.id) for each in card.counterparts}
    others = [
        story
        for story in db.stories.last_between(last - window, last + window).values()
        if story.size and not story.hidden and story.language != card.language
    ]
    others.sort(key=lambda story: (-story.size, story.number))
    largest = [story.number for story in others[:_MOST_COMPARED] if story.number not in taken]
    nearest = _nearest(db, story_number_of(card.id), largest, window)
    return db.stories.cards(list(dict.fromkeys(nearest + largest))[:count])


def _nearest(db: Transaction, story: int, others: list[int], window: float) -> list[int]:
    if not (stored := db.gists.of_stories([story])):
        return []
    stored += db.gists.of_stories(others)
    gists = list(map(unpacked, stored))
    centre = np.array([gist.vector for gist in gists], np.float32).mean(axis=0)
    likeness = Likeness(gists, Calibration(centre, stretch=1), window)
    rows = sorted(likeness.neighbours([0])[0], key=lambda row: -likeness.score(0, row))
    return [stored[row].story_number for row in rows]
