"""What can be done to each article on its own, before anything is learnt from the rest.

A kernel looks for the rules' cues, and Python runs each rule only on the texts that have its cue.
"""

import operator
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.ragged import concatenated
from storyfold.sketch.arrays.threads import chunk_cuts, in_spans
from storyfold.sketch.cues import cues_in
from storyfold.sketch.spelling import all_respelled
from storyfold.stories.features.boilerplate import Passages, passages_of
from storyfold.text.furniture.bodies import BODY_RULES, after_title, only_repeats
from storyfold.text.furniture.titles import TITLE_CUE, title_forms
from storyfold.text.languages.detection import LANGUAGE_SAMPLE, first_guess
from storyfold.text.readable import UNREADABLE_CUE, readable

_BODY_CUES = (UNREADABLE_CUE, *(rule.cue for rule in BODY_RULES))


class PartlyCleaned(NamedTuple):
    """Articles less the furniture that fixed rules find, with an entry for each."""

    headlines: list[str]  # the titles as they would be shown
    titles: list[str]  # less whatever looks like a label, and in one spelling
    bodies: list[str]  # in one spelling
    openings: list[str]  # from which the language is told
    guesses: list[str]  # at the language
    passages: Passages  # of the bodies


class CleanedTitles(NamedTuple):
    """The two fields of `TitleForms`, for many titles."""

    shown: list[str]
    weighed: list[str]


class _CutBodies(NamedTuple):
    """Some of the fields of `PartlyCleaned`, for one chunk."""

    bodies: list[str]
    openings: list[str]
    passages: Passages


def cleaned_by_rule(
    given_titles: Sequence[str], given_bodies: Sequence[str], outlets: Sequence[str]
) -> PartlyCleaned:
    """Clean each article, guess its language and cut its body into passages."""
    headlines, titles = cleaned_titles(given_titles, outlets)

    def clean_between(start: int, stop: int) -> _CutBodies:
        rows = slice(start, stop)
        bodies = cleaned_bodies(given_bodies[rows], titles[rows])
        repeats = map(only_repeats, bodies, given_titles[rows], outlets[rows])
        bodies = [
            "" if is_repeat else body for body, is_repeat in zip(bodies, repeats, strict=True)
        ]
        openings = [
            f"{title} {body[:LANGUAGE_SAMPLE]}"[:LANGUAGE_SAMPLE]
            for title, body in zip(titles[rows], bodies, strict=True)
        ]
        respelled = all_respelled(bodies)
        return _CutBodies(respelled, openings, passages_of(respelled))

    chunks = in_spans(clean_between, chunk_cuts(given_bodies), "Cleaning")
    openings = list(chain.from_iterable(chunk.openings for chunk in chunks))
    return PartlyCleaned(
        headlines=headlines,
        titles=all_respelled(titles),
        bodies=list(chain.from_iterable(chunk.bodies for chunk in chunks)),
        openings=openings,
        guesses=list(map(first_guess, openings)),
        passages=concatenated([chunk.passages for chunk in chunks]),
    )


def cleaned_titles(titles: Sequence[str], outlets: Sequence[str]) -> CleanedTitles:
    """Give what `title_forms` would for each title."""
    (has_cue,) = cues_in(titles, (TITLE_CUE,))
    shown = list(map(str.strip, titles))
    weighed = shown.copy()
    for row, (title, outlet) in enumerate(zip(titles, outlets, strict=True)):
        if has_cue[row] or (outlet and outlet in title):
            shown[row], weighed[row] = title_forms(title, outlet)
    return CleanedTitles(shown, weighed)


def cleaned_bodies(given: Sequence[str], titles: Sequence[str]) -> list[str]:
    """Give what `clean_body` would for each body and its title."""
    may_be_unreadable, *have_cues = cues_in(given, _BODY_CUES)
    bodies = list(given)
    for row in np.flatnonzero(may_be_unreadable).tolist():
        bodies[row] = readable(bodies[row])
    # Markup may have hidden a cue.
    is_changed = np.fromiter(map(operator.is_not, bodies, given), np.bool_, len(given))
    bodies = list(map(str.strip, bodies))
    for rule, has_cue in zip(BODY_RULES, have_cues, strict=True):
        for row in np.flatnonzero(has_cue | is_changed).tolist():
            bodies[row] = rule.apply(bodies[row]).strip()
    return list(map(after_title, bodies, titles))
