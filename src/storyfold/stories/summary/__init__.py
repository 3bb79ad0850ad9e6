"""What a story says about itself."""

from storyfold.stories.summary.headline import StoryRows, headlines_of
from storyfold.stories.summary.story import by_time, folded, summarised

__all__ = ["StoryRows", "by_time", "folded", "headlines_of", "summarised"]
