"""Whole stories, as rows for the linker that made them from articles."""

import numpy as np

from storyfold.stories.columns import GroupingProfiles
from storyfold.stories.features.forms import FORMULAIC
from storyfold.stories.linkage.linker import Linker
from storyfold.stories.linkage.scoring import LevelRules
from storyfold.stories.settings import GroupingSettings
from storyfold.storylines.coherence import Coherence
from storyfold.storylines.profiles import StoryProfiles, unit_rows
from storyfold.text.languages.detection import LANGUAGES
from storyfold.text.languages.stopwords import EAST_ASIAN

_WINDOWS = 5  # of stories, in that of storylines
_LAG = 2  # windows. By its mean time alone, a long storyline could take no more stories.
# A spaced word gives two terms, so a full name and a title make six, and seem to say much.
_IS_SPACED = ~np.isin(LANGUAGES, EAST_ASIAN)
_FEWEST_TERMS = np.where(_IS_SPACED, 8.0, 0.0)
_BARS = np.where(_IS_SPACED, 0.27, 0.254)  # the similarity that a story asks of a partner
_SIZE_POWER = 0.35  # a story counts for less than its articles, or the largest would be the matter
_NARROW = 0.35  # lower than between articles, since one name may well be what joins a storyline
# Stories that share little but a politician's name are less alike than this. Such a group stops growing.
_LEAST_FOCUS = 0.18
# Full reports of fires or verdicts follow one form at every outlet, and must name each other's subject.
_OF_A_KIND = 2
_FULL_REPORTS = (0.55, 0.9)  # the fullness from which that starts to hold, and holds wholly


def storyline_window(settings: GroupingSettings) -> float:
    """Seconds apart at which the similarity of two stories is halved."""
    return _WINDOWS * settings.window


def storyline_linker(
    stories: StoryProfiles, coherence: Coherence, settings: GroupingSettings
) -> Linker:
    """Its rows are the stories."""
    of_a_kind = np.interp(stories.fullness, _FULL_REPORTS, (0, _OF_A_KIND))
    none = np.zeros(len(stories.sizes))
    profiles = GroupingProfiles(
        slots=stories.slots,
        weights=unit_rows(stories.weights * coherence.factors_of(stories)),
        languages=stories.languages,
        is_sure=stories.is_sure,
        outlets=stories.outlets,
        fullness=stories.fullness,
        powers=none,
        bars=_BARS[stories.languages] * settings.tightness,
        subjects=stories.subjects,
        formulaic=stories.formulaic,
        lookalikes=(of_a_kind * stories.formulaic).clip(max=FORMULAIC),
        tabular=none,
    )
    sizes = stories.sizes.astype(np.float64) ** _SIZE_POWER
    level = LevelRules(
        window=storyline_window(settings),
        lag=_LAG * settings.window,
        narrow=_NARROW,
        least_focus=_LEAST_FOCUS,
        fewest_terms=_FEWEST_TERMS,
    )
    return Linker(profiles, stories.times, sizes, level)
