import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import made_up_words, read_jsonl

from storyfold import Article, group
from storyfold.stories.summary.headline import StoryRows, headlines_of

WORDS = made_up_words(6, "headlines")


def headlines(articles, stories, times=None):
    titles = [article.title for article in articles]
    times = np.array(times or [np.nan] * len(articles), float)
    return headlines_of(
        StoryRows(articles, titles, ["en"] * len(articles), np.array(stories), times)
    )


def headline_by_hand(articles):
    has_many_outlets = len({article.outlet for article in articles}) > 2

    def uses(word):
        having = [article for article in articles if word in article.title.split()]
        return len({article.outlet if has_many_outlets else article.title for article in having})

    def fit(article):
        words = set(article.title.split())
        return sum(map(uses, words)) / (len(words) + 2) ** 0.6

    return max(articles, key=fit).title


ARTICLES = st.builds(
    Article,
    title=st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join),
    outlet=st.sampled_from("ABCD"),
)


@given(st.lists(st.lists(ARTICLES, min_size=1, max_size=6), min_size=1, max_size=4))
def test_each_story_gets_the_title_that_the_formula_picks(stories):
    articles = [article for story in stories for article in story]
    numbers = [number for number, story in enumerate(stories) for _ in story]
    assert headlines(articles, numbers) == list(map(headline_by_hand, stories))


def test_of_equal_titles_the_earliest_is_taken_and_an_undated_one_last():
    articles = [Article(title=title) for title in ("Bridge falls", "Falls bridge", "BRIDGE FALLS")]
    assert headlines(articles, [0, 0, 0], [np.nan, 20, 10]) == ["BRIDGE FALLS"]


def test_a_title_that_is_cut_off_loses():
    articles = [Article(title="Bridge falls into river…"), Article(title="Bridge falls")]
    assert headlines(articles, [0, 0]) == ["Bridge falls"]


def test_only_a_story_with_no_title_at_all_gets_an_excerpt():
    articles = [
        Article(body="Short."),
        Article(body="A longer body."),
        Article(title="Calm"),
        Article(body="Text."),
    ]
    assert headlines(articles, [0, 0, 1, 1]) == ["A longer body.", "Calm"]


def test_a_long_title_on_a_side_issue_does_not_name_a_large_story(data):
    tariffs = group(read_jsonl(data / "stories/zh-day.jsonl.gz")).stories[0]
    assert any("医药" in member.title for member in tariffs.members)
    assert "税" in tariffs.title
    assert "医药" not in tariffs.title
