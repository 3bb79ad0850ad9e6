"""The step that links stories across languages, if there is an encoder."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from storyfold.batch.steps.placing import PlacedRows, headlines_by_story, members_in
from storyfold.meaning.encoders.encoder import Encoder
from storyfold.meaning.engine import ToldStory, linked
from storyfold.model import Article
from storyfold.stories.summary.story import by_time, language_of_story


def with_counterparts(
    articles: Sequence[Article], placed: PlacedRows, encoder: Encoder, window: float
) -> PlacedRows:
    """The same rows with their events. A story that was of two events is now two stories."""
    members_of = defaultdict(list)
    for member in members_in(articles, placed, range(len(articles))):
        members_of[placed.stories[member.row - 1]].append(member)
    # These serve only the linking: the result's are chosen once stories have been split.
    headlines = headlines_by_story(articles, placed)
    told = []
    for story, members in members_of.items():
        members.sort(key=by_time)
        told.append(ToldStory(members, headlines[story], language_of_story(members)))

    found = linked(told, encoder, window)
    stories = [0] * len(articles)
    for number, told_story in enumerate(found.stories):
        for member in told_story.members:
            stories[member.row - 1] = number
    terms = placed.terms
    if terms is not None:
        terms = terms._replace(stories=np.array(stories, np.int64))
    return placed._replace(stories=stories, terms=terms, events=found.events)
