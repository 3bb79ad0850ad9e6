"""What can be done to each article on its own, before anything is learnt from the rest.

A kernel looks for the rules' cues, and Python runs each rule only on the texts that have its cue.
"""

import operator
from collections.abc import Sequence
from itertools import compress, count, pairwise
from typing import NamedTuple

import numpy as np

from storyfold import progress
from storyfold.sketch.arrays.dtypes import Bools
from storyfold.sketch.arrays.ragged import concatenated
from storyfold.sketch.arrays.threads import chunk_cuts, concurrently, in_spans
from storyfold.sketch.cues import cues_in
from storyfold.sketch.spelling import all_respelled
from storyfold.stories.features.boilerplate import Passages, passages_of
from storyfold.text.furniture.bodies import BODY_RULES, after_title, only_repeats
from storyfold.text.furniture.titles import TITLE_CUE, has_its_outlet, title_forms
from storyfold.text.languages.detection import LANGUAGE_SAMPLE, first_guess
from storyfold.text.languages.spelling import RESPELLING_CUE
from storyfold.text.readable import UNREADABLE_CUE, readable

_BODY_CUES = (UNREADABLE_CUE, RESPELLING_CUE, *(rule.cue for rule in BODY_RULES))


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


class CleanedBodies(NamedTuple):
    """Bodies as `clean_body` gives them."""

    bodies: list[str]
    may_be_respelled: Bools  # the others are in one spelling as they are


def cleaned_by_rule(
    given_titles: Sequence[str], given_bodies: Sequence[str], outlets: Sequence[str]
) -> PartlyCleaned:
    """Clean each article, guess its language and cut its body into passages."""
    headlines, titles = cleaned_titles(given_titles, outlets)
    bodies, may_be_respelled = cleaned_bodies(given_bodies, titles)
    for row in compress(count(), map(only_repeats, bodies, given_titles, outlets)):
        bodies[row] = ""
    openings = [
        f"{title} {body[:LANGUAGE_SAMPLE]}"[:LANGUAGE_SAMPLE]
        for title, body in zip(titles, bodies, strict=True)
    ]
    passages, guesses = concurrently(
        lambda: _respell_and_cut(bodies, may_be_respelled),
        lambda: list(map(first_guess, openings)),
    )
    return PartlyCleaned(
        headlines=headlines,
        titles=all_respelled(titles),
        bodies=bodies,
        openings=openings,
        guesses=guesses,
        passages=passages,
    )


def cleaned_titles(titles: Sequence[str], outlets: Sequence[str]) -> CleanedTitles:
    """Give what `title_forms` would for each title."""
    (has_cue,) = cues_in(titles, (TITLE_CUE,))
    shown = list(map(str.strip, titles))
    weighed = shown.copy()
    has_outlet = np.fromiter(map(has_its_outlet, titles, outlets), np.bool_, len(titles))
    for row in np.flatnonzero(has_cue | has_outlet).tolist():
        shown[row], weighed[row] = title_forms(titles[row], outlets[row])
    return CleanedTitles(shown, weighed)


def cleaned_bodies(given: Sequence[str], titles: Sequence[str]) -> CleanedBodies:
    """Give what `clean_body` would for each body and its title."""
    may_be_unreadable, may_be_respelled, *have_cues = cues_in(given, _BODY_CUES)
    bodies = list(given)
    for row in np.flatnonzero(may_be_unreadable).tolist():
        bodies[row] = readable(bodies[row])
    # Markup may have hidden any cue.
    is_changed = np.fromiter(map(operator.is_not, bodies, given), np.bool_, len(given))
    # A few at a time, so that a body stays in the processor's cache from rule to rule.
    for start, stop in pairwise(chunk_cuts(given)):
        rows = slice(start, stop)
        some = list(map(str.strip, bodies[rows]))
        for rule, has_cue in zip(BODY_RULES, have_cues, strict=True):
            for row in np.flatnonzero(has_cue[rows] | is_changed[rows]).tolist():
                some[row] = rule.apply(some[row]).strip()
        bodies[rows] = map(after_title, some, titles[rows])
        progress.report("Cleaning", stop, len(given))
    return CleanedBodies(bodies, may_be_respelled | is_changed)


def _respell_and_cut(bodies: list[str], may_be_respelled: Bools) -> Passages:
    """Put the bodies into one spelling where they stand, and give their passages."""

    def passages_between(start: int, stop: int) -> Passages:
        rows = (start + np.flatnonzero(may_be_respelled[start:stop])).tolist()
        for row, body in zip(rows, all_respelled([bodies[row] for row in rows]), strict=True):
            bodies[row] = body
        return passages_of(bodies[start:stop])

    return concatenated(in_spans(passages_between, chunk_cuts(bodies), "Cutting"))
