"""The gists of a newsroom's stories: from memory, from the database, or else from the model."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from storyfold import progress
from storyfold.meaning.calibration import calibrated
from storyfold.meaning.encoders.encoder import Encoder
from storyfold.meaning.further_texts import Allowance
from storyfold.meaning.gists import Gist, GistMaker
from storyfold.meaning.names import Names
from storyfold.meaning.samples import BODY_CHARACTERS, StorySample, sample_of
from storyfold.newsroom.linking.adopting import refuse_if_replaced
from storyfold.newsroom.storage.counterparts.gists import StoredGist
from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.stories.stories import story_number_of

# Stories whose gists are stored together, so that a failure or a kill loses only a few seconds' work.
_QUICK_AT_ONCE = 128
_THOROUGH_AT_ONCE = 32
# Part of the stored format. A story's names are all their hashes, and then all their weights.
_HASH = np.dtype("<u4")
_HALF: np.dtype[Any] = np.dtype("<f2")  # of weights and vectors. `Likeness` widens them.


class _ReadStories(NamedTuple):
    stamp: int  # the newsroom's, when they were read
    samples: dict[int, StorySample]  # less those that have ended, or have no text


class StoryGists:
    """Those of one model.

    Args:
        storage: The newsroom's.
        encoder: The model.
        adoption: The newsroom's stamp when it took that on.
        between_steps: Is called now and then, and may raise to end the work.
    """

    def __init__(
        self, storage: Storage, encoder: Encoder, adoption: int, between_steps: Callable[[], None]
    ) -> None:
        self.adoption = adoption
        self.calibration = calibrated(GistMaker(encoder))
        self._storage = storage
        self._encoder = encoder
        self._between_steps = between_steps
        self._held: dict[int, StoredGist] = {}  # those that were last asked for

    def of_stories(self, numbers: Collection[int]) -> dict[int, Gist]:
        """In order of their numbers, less those that have ended or have no text."""
        with self._storage.reading() as db:
            stamps = db.gists.stamps(numbers)
            held = self._held.items()
            self._held = {story: gist for story, gist in held if gist.stamp == stamps.get(story)}
            unread = db.gists.of_stories(stamps.keys() - self._held.keys())
        self._held |= {gist.story_number: gist for gist in unread}
        missing = [number for number in numbers if number not in self._held]
        for start in range(0, len(missing), _QUICK_AT_ONCE):
            progress.report("Encoding headlines", start, len(missing))
            read = self._read(missing[start : start + _QUICK_AT_ONCE])
            self._make(read, GistMaker(self._encoder).quick)
        return {story: unpacked(self._held[story]) for story in sorted(self._held)}

    def thorough(self, numbers: Sequence[int], allowance: Allowance) -> dict[int, Gist]:
        """By all their texts, for as many of these stories as the allowance covers."""
        made: list[int] = []
        for start in range(0, len(numbers), _THOROUGH_AT_ONCE):
            progress.report("Encoding likely counterparts", allowance.spent, allowance.whole)
            stamp, samples = self._read(numbers[start : start + _THOROUGH_AT_ONCE])
            covered = {story: own for story, own in samples.items() if allowance.covers(own)}
            self._make(_ReadStories(stamp, covered), GistMaker(self._encoder).thorough)
            made += covered
            if len(covered) < len(samples):
                break
        return {story: unpacked(self._held[story]) for story in made}

    def _read(self, numbers: Sequence[int]) -> _ReadStories:
        self._between_steps()
        with self._storage.reading() as db:
            stamp = db.state_row.read().stamp
            cards = db.stories.cards(numbers)
            articles = db.articles.in_stories(numbers, body_characters=BODY_CHARACTERS)
        samples = {}
        for card in cards:
            story = story_number_of(card.id)
            members = [each.member() for each in articles[story]]
            sample = sample_of(members, card.lead.title, card.language)
            if sample.headline:
                samples[story] = sample
        return _ReadStories(stamp, samples)

    def _make(
        self, read: _ReadStories, encode: Callable[[Sequence[StorySample]], list[Gist]]
    ) -> None:
        with progress.quietly():
            gists = encode(list(read.samples.values()))
        made = {
            story: _packed(story, read.stamp, gist)
            for story, gist in zip(read.samples, gists, strict=True)
        }
        self._held |= made
        if made:
            self._store(made, read.stamp)

    def _store(self, made: Mapping[int, StoredGist], stamp: int) -> None:
        with self._storage.locked() as db:
            refuse_if_replaced(db, self.adoption)
            unchanged = db.stories.present(made).keys() - db.to_link.changed_since(stamp, made)
            db.gists.put([made[story] for story in unchanged])


def _packed(story: int, stamp: int, gist: Gist) -> StoredGist:
    hashes, weights = gist.names
    return StoredGist(
        story_number=story,
        stamp=stamp,
        language=gist.language,
        size=gist.size,
        first_at=gist.first,
        middle_at=gist.middle,
        names=hashes.astype(_HASH).tobytes() + weights.astype(_HALF).tobytes(),
        vector=gist.vector.astype(_HALF).tobytes(),
        is_thorough=gist.is_thorough,
    )


def unpacked(stored: StoredGist) -> Gist:
    count = len(stored.names) // (_HASH.itemsize + _HALF.itemsize)
    hashes = np.frombuffer(stored.names, _HASH, count)
    weights = np.frombuffer(stored.names, _HALF, count, hashes.nbytes)
    return Gist(
        language=stored.language,
        size=stored.size,
        first=stored.first_at,
        middle=stored.middle_at,
        names=Names(hashes, weights),
        vector=np.frombuffer(stored.vector, _HALF),
        is_thorough=stored.is_thorough,
    )
