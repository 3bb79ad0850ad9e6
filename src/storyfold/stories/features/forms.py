"""Signs that an article fills in a form, so that like wording does not mean the same event."""

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, UInt8s
from storyfold.stories.features.terms import IN_TITLE, OPENS_BODY, OPENS_TITLE

# How much of its similarity a filled-in form loses to a partner that is about another subject.
FORMULAIC = 0.9
_SUSPECT = 0.6  # for the weaker signs

# Each sign counts for nothing up to the first of its two values, and fully from the second.
_NUMBER_SHARES = (0.09, 0.16)
_BOILERPLATE_SHARES = (0.15, 0.45)
_SUBJECT_RARITIES = (2, 7)  # minus the logarithm of the share of articles that have the subject


def tabular(number_shares: Float32s) -> Float64s:
    """From the share of an article's words that are numbers, how sure it is that it is a table."""
    return np.interp(number_shares, _NUMBER_SHARES, (0, 1))


def formulaic(
    number_shares: Float32s,
    boilerplate_shares: Float64s,
    subject_roles: UInt8s,
    subject_shares: Float64s,
) -> Float64s:
    """For each article, from 0 to 1, the strongest sign that it fills in a form."""
    has_boilerplate = np.interp(boilerplate_shares, _BOILERPLATE_SHARES, (0, 1))
    # Title and body both open on a rare name, as a company's notice does.
    opens_on_subject = subject_roles == IN_TITLE | OPENS_TITLE | OPENS_BODY
    is_rare = np.interp(-np.log(subject_shares), _SUBJECT_RARITIES, (0, 1))
    signs = [
        FORMULAIC * tabular(number_shares),
        _SUSPECT * has_boilerplate,
        _SUSPECT * opens_on_subject * is_rare,
    ]
    return np.asarray(np.max(signs, axis=0))
