"""What a story says about itself."""

from storyfold.stories.summary.story import by_time, folded, headline_for, summarised

__all__ = ["by_time", "folded", "headline_for", "summarised"]
