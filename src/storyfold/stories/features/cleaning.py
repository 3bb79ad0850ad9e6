"""What can be done to each article on its own, before anything is learnt from the rest."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from storyfold import progress
from storyfold.model import Article
from storyfold.sketch.kernel import in_chunks
from storyfold.sketch.ragged import end_to_end
from storyfold.sketch.spelling import all_respelled
from storyfold.stories.features.boilerplate import Passages, passages_of
from storyfold.text.furniture.bodies import clean_body, only_repeats
from storyfold.text.furniture.titles import title_forms
from storyfold.text.languages.detection import LANGUAGE_SAMPLE, first_guess


class Cleaned(NamedTuple):
    """Titles and bodies are in one spelling."""

    headlines: list[str]  # the titles as they would be shown
    titles: list[str]  # and less whatever looks like a label
    bodies: list[str]
    openings: list[str]  # from which the language is told
    guesses: list[str]
    passages: Passages


def cleaned(articles: Sequence[Article]) -> Cleaned:
    headlines, titles, bodies, openings = [], [], [], []
    for number, article in enumerate(articles):
        if number % 1024 == 0:
            progress.report("Cleaning", number, len(articles))
        headline, title = title_forms(article.title, article.outlet)
        body = clean_body(article.body, title)
        if only_repeats(body, article.title, article.outlet):
            body = ""
        headlines.append(headline)
        titles.append(title)
        bodies.append(body)
        openings.append(f"{title} {body[:LANGUAGE_SAMPLE]}"[:LANGUAGE_SAMPLE])
    guesses = list(map(first_guess, openings))
    spelled, passages = zip(*in_chunks(_respelled_and_cut, bodies, "Cleaning"), strict=True)
    return Cleaned(
        headlines,
        all_respelled(titles),
        list(chain.from_iterable(spelled)),
        openings,
        guesses,
        end_to_end(passages),
    )


def _respelled_and_cut(bodies: Sequence[str]) -> tuple[list[str], Passages]:
    spelled = all_respelled(bodies)
    return spelled, passages_of(spelled)
