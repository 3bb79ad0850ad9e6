"""Which stories of a file become one storyline."""

import pickle
import random
from collections import defaultdict
from datetime import timedelta

import numpy as np
import pytest
from samples import DAY, NOON, made_up_words, partition
from threads import step, weeks

import storyfold
from storyfold.stories.features.weights import WIDTH
from storyfold.storylines import coherence
from storyfold.storylines.profiles import StoryProfiles, unit_rows


def storylines_in(rows, **options):
    table = storyfold.group(rows, **options).table(storylines=True)
    return partition([row["storyline_id"] for row in table])


def test_the_steps_of_a_matter_join_in_three_languages_and_the_mayors_marathon_stays_out():
    rows = weeks()
    assert storylines_in(rows) == partition([row["true_storyline"] for row in rows])
    assert len(storyfold.group(rows).stories) == 21


def test_the_order_of_rows_does_not_matter():
    rows = weeks()
    random.Random(1).shuffle(rows)
    assert storylines_in(rows) == partition([row["true_storyline"] for row in rows])


def test_the_same_matter_a_year_later_is_another_storyline():
    rows = [step("a", day) for day in (0, 6, 365, 371)]
    assert storylines_in(rows) == [[1, 2], [3, 4]]


def test_a_matter_that_goes_on_for_months_is_one_storyline():
    assert len(storylines_in([step("a", day) for day in range(0, 150, 5)])) == 1


def test_the_window_and_the_tightness_act_on_storylines_too():
    rows = [step("a", 0), step("a", 6)]
    assert storylines_in(rows) == [[1, 2]]
    assert storylines_in(rows, window=timedelta(hours=6)) == [[1], [2]]
    assert storylines_in(rows, tightness=3) == [[1], [2]]


def test_stories_that_each_share_words_only_with_the_next_make_no_one_chain():
    words = made_up_words(100, "chain")
    rows = [
        {"title": " ".join(words[4 * link : 4 * link + 8]), "published": NOON + link % 2 * 5 * DAY}
        for link in range(20)
    ]
    assert max(map(len, storylines_in(rows))) <= 5


def test_a_small_result_is_small_though_it_can_still_give_its_storylines():
    stored = pickle.dumps(storyfold.group(weeks()))
    assert len(stored) < 200_000
    assert pickle.loads(stored).storylines[0].size == 7


def test_the_titles_method_has_storylines_of_its_own_stories():
    result = storyfold.group(weeks(), method="titles")
    assert len(result.stories) > 21
    assert result.storylines[0].size == 7


@pytest.mark.parametrize("titles", [[""], ["", ""], ["😀", "?"], ["the", "the", "of the"]])
def test_rows_with_no_terms_stay_by_themselves(titles):
    result = storyfold.group([{"title": title, "body": ""} for title in titles])
    assert len(result.storylines) == len(result.stories)


@pytest.mark.parametrize("seed", range(3))
def test_coherence_agrees_with_plain_python(seed):
    chance = np.random.default_rng(seed)
    count = 30
    slots = np.zeros((count, WIDTH), np.int32)
    weights = np.zeros((count, WIDTH), np.float32)
    for story in range(count):
        held = chance.integers(1, 8)
        slots[story, :held] = chance.choice(range(1, 30), held, replace=False)
        weights[story, :held] = chance.uniform(0.1, 1, held)
    weights = unit_rows(weights)
    times = chance.permutation(count).astype(float)
    found = coherence.coherence_of(StoryProfiles(slots, weights, None, times, *[None] * 6))

    holders, pairs = defaultdict(list), defaultdict(list)
    for story in np.argsort(times):
        own = {s: w for s, w in zip(slots[story], weights[story], strict=True) if w}
        for term in own:
            for other in holders[term][-6:]:
                pairs[term].append(sum(own[t] * other.get(t, 0) for t in own if t != term))
            holders[term].append(own)
    assert max(map(len, holders.values())) <= 12  # so none is passed over
    expected = {
        term: (((sum(own) + 0.04) / (len(own) + 1) + 0.025) / 0.065) ** 0.33
        for term, own in pairs.items()
    }
    assert dict(zip(*found, strict=True)) == pytest.approx(expected, rel=1e-4)
