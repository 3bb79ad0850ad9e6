"""What can be done to each article on its own, before anything is learnt from the rest."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from storyfold import progress
from storyfold.model import Article
from storyfold.sketch.arrays.ragged import concatenated
from storyfold.sketch.arrays.threads import in_chunks
from storyfold.sketch.spelling import all_respelled
from storyfold.stories.features.boilerplate import Passages, passages_of
from storyfold.text.furniture.bodies import clean_body, only_repeats
from storyfold.text.furniture.titles import title_forms
from storyfold.text.languages.detection import LANGUAGE_SAMPLE, first_guess

_REPORT_EVERY = 1024  # articles


class PartlyCleaned(NamedTuple):
    """Articles less the furniture that fixed rules find, with an entry for each."""

    headlines: list[str]  # the titles as they would be shown
    titles: list[str]  # less whatever looks like a label, and in one spelling
    bodies: list[str]  # in one spelling
    openings: list[str]  # from which the language is told
    guesses: list[str]  # at the language
    passages: Passages  # of the bodies


class _CutBodies(NamedTuple):
    """Some bodies in one spelling, and their passages."""

    bodies: list[str]
    passages: Passages


def cleaned_by_rule(articles: Sequence[Article]) -> PartlyCleaned:
    """Clean each article, guess its language and cut its body into passages."""
    headlines, titles, bodies, openings = [], [], [], []
    for number, article in enumerate(articles):
        if number % _REPORT_EVERY == 0:
            progress.report("Cleaning", number, len(articles))
        headline, title = title_forms(article.title, article.outlet)
        body = clean_body(article.body, title)
        if only_repeats(body, article.title, article.outlet):
            body = ""
        headlines.append(headline)
        titles.append(title)
        bodies.append(body)
        openings.append(f"{title} {body[:LANGUAGE_SAMPLE]}"[:LANGUAGE_SAMPLE])
    guesses = [first_guess(opening) for opening in openings]
    chunks = in_chunks(_respelled_and_cut, bodies, "Cleaning")
    return PartlyCleaned(
        headlines=headlines,
        titles=all_respelled(titles),
        bodies=list(chain.from_iterable(chunk.bodies for chunk in chunks)),
        openings=openings,
        guesses=guesses,
        passages=concatenated([chunk.passages for chunk in chunks]),
    )


def _respelled_and_cut(bodies: Sequence[str]) -> _CutBodies:
    respelled = all_respelled(bodies)
    return _CutBodies(respelled, passages_of(respelled))
