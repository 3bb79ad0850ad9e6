from planted_votes import planted_log

from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.replay import Replay
from storyfold.rank.tuning.search import tune_settings


def test_only_half_lives_that_a_board_takes_are_tried(monkeypatch):
    tried = set()
    quality = Replay.quality

    def noting(replay, settings):
        tried.add((settings.short_half_life, settings.long_half_life))
        return quality(replay, settings)

    monkeypatch.setattr(Replay, "quality", noting)
    result = tune_settings(planted_log(60), {}, BoardSettings("rising"), 10)
    assert len(tried) > 15
    assert all(short < long for short, long in tried)
    assert result.fitted.after > result.fitted.before
    assert result.settings.retention >= 10 * result.settings.long_half_life
