import numpy as np
from planted_votes import planted_log
from samples import HOUR, NOON

from storyfold import Vote
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.replay import Replay
from storyfold.rank.tuning.search import tune_settings


def test_after_tuning_a_burst_still_beats_the_steady_terms():
    chance = np.random.default_rng(1)
    votes = []
    for quarter in range(4 * 24 * 6):
        at = NOON + (quarter + chance.random()) * HOUR / 4
        counts = chance.poisson(150 / np.arange(1, 12)) + 1
        votes += [Vote(item=f"steady {n}", at=at, count=int(c)) for n, c in enumerate(counts)]
        if quarter % 24 < 8:
            votes.append(Vote(item=f"quake {quarter // 24}", at=at, count=5))
    tuned = tune_settings(votes, {}, BoardSettings("rising"), 5).settings
    replay = Replay(votes, {}, tuned, 5)
    firsts = [replay.items[places[0]] for places in replay.lists(tuned)[-12:]]
    assert sum(item.startswith("quake") for item in firsts) >= 9


def test_only_half_lives_that_a_board_takes_are_tried(monkeypatch):
    tried = set()
    quality = Replay.quality

    def noting(replay, settings):
        tried.add((settings.short_half_life, settings.long_half_life))
        return quality(replay, settings)

    monkeypatch.setattr(Replay, "quality", noting)
    result = tune_settings(planted_log(60), {}, BoardSettings("rising"), 10)
    assert len(tried) > 10
    assert all(short < long for short, long in tried)
    assert result.fitted.after > result.fitted.before
    assert result.settings.retention >= 10 * result.settings.long_half_life
