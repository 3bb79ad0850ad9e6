"""Signs that an article fills in a form, so that like wording does not mean the same event."""

import numpy as np

from storyfold.sketch.kernel import Array
from storyfold.stories.features.terms import IN_TITLE, OPENS_BODY, OPENS_TITLE

# How much of its similarity a filled-in form loses to a partner that is about another subject.
FORMULAIC, _SUSPECT = 0.9, 0.6


def tabular(figures: Array) -> Array:
    """From the share of an article's words that are numbers, how sure it is that it is a table."""
    return np.interp(figures, (0.09, 0.16), (0, 1))


def formulaic(figures: Array, stock: Array, roles: Array, shares: Array) -> Array:
    """From 0 to 1 for each article. The roles, and the share of articles, are of its subject."""
    signs = [
        FORMULAIC * tabular(figures),
        _SUSPECT * np.interp(stock, (0.15, 0.45), (0, 1)),
        # Title and body both open on a rare name, as a company's notice does.
        _SUSPECT
        * (roles == IN_TITLE | OPENS_TITLE | OPENS_BODY)
        * np.interp(-np.log(shares), (2, 7), (0, 1)),
    ]
    return np.asarray(np.max(signs, axis=0))
