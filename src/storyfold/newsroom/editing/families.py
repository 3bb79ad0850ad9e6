"""Keeping copies in the same story as their originals, when an editor parts them."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from storyfold.newsroom.storage.articles.articles import ArticlePlace
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.sketch.compiling.kernel import never_waiting


def with_families_mended(
    db: LockedTransaction, places: Mapping[str, ArticlePlace]
) -> dict[str, ArticlePlace]:
    """The places of some whole stories' articles, by name, with no original outside its copy's story.

    Of the copies that have lost theirs, the earliest becomes the original of those that match it.
    """
    mended = dict(places)
    orphans = defaultdict(list)
    for place in places.values():
        original = places.get(place.original) if place.original else place
        if not place.story_number or not original or original.story_number != place.story_number:
            mended[place.name] = place._replace(original=None, similarity=None)
            if place.story_number:
                orphans[place.original, place.story_number].append(mended[place.name])
    for family in orphans.values():
        if len(family) > 1:
            mended |= _refolded(db, family)
    return mended


def _refolded(db: LockedTransaction, family: Collection[ArticlePlace]) -> dict[str, ArticlePlace]:
    """The new places of those that are copies of another."""
    from storyfold.stories.features.reader import ArticleReader
    from storyfold.stories.folding import fold_copies

    places = sorted(family)
    stored = db.articles.with_bodies(place.name for place in places)
    with never_waiting():
        texts = ArticleReader().texts([stored[place.name].member() for place in places])
        found = fold_copies(texts, db.state.parsed_settings.grouping.horizon)
    return {
        place.name: place._replace(original=places[row].name, similarity=similarity)
        for place, row, similarity in zip(
            places, found.originals.tolist(), found.similarities.tolist(), strict=True
        )
        if places[row] != place
    }
