"""The settings that are stored with a newsroom."""

from dataclasses import dataclass, replace
from datetime import timedelta

from storyfold.errors import length_of_time, number
from storyfold.stories.settings import LOOSEST, TIGHTEST, GroupingSettings

DAY = 86_400  # seconds
# Seconds without an article, after which a newsroom is an archive, ranked as of its own time.
ARCHIVE_AFTER = 3 * DAY


@dataclass(frozen=True)
class NewsroomSettings:
    """Lengths of time are in seconds."""

    tightness: float = GroupingSettings().tightness
    window: float = GroupingSettings().window
    retention: float = 0.0  # 0 keeps everything
    poll_every: float = 15 * 60

    @property
    def grouping(self) -> GroupingSettings:
        return GroupingSettings(self.window, self.tightness)


@dataclass(frozen=True, kw_only=True)
class SettingChanges:
    """Settings as a caller gives them, checked when made. None leaves one as it is."""

    tightness: float | None = None
    window: timedelta | None = None
    retention: timedelta | None = None
    poll_every: timedelta | None = None

    def __post_init__(self) -> None:
        self._checked()

    def __bool__(self) -> bool:
        return bool(self._checked())

    def applied_to(self, settings: NewsroomSettings) -> NewsroomSettings:
        return replace(settings, **self._checked())

    def _checked(self) -> dict[str, float]:
        given = {}
        if self.window is not None:
            given["window"] = length_of_time("window", self.window)
        if self.retention is not None:
            given["retention"] = length_of_time("retention", self.retention, shortest=0)
        if self.poll_every is not None:
            given["poll_every"] = length_of_time("poll_every", self.poll_every)
        if self.tightness is not None:
            given["tightness"] = number("tightness", self.tightness, LOOSEST, TIGHTEST)
        return given
