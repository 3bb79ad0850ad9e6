"""A story's headline and keywords."""

import pytest
from samples import INPUTS, five_articles, invented, read_csv

from storyfold import group


@pytest.mark.parametrize("language", sorted(five_articles().keys() - {"ja", "th"}))
def test_keywords_are_whole_words_of_the_titles(language):
    for story in group(five_articles()[language]).stories:
        written = {
            w for m in story.members for w in m.title.replace("’", " ").replace("'", " ").split()
        }
        assert set() < set(story.keywords) <= written


def test_a_wires_dateline_gives_no_keyword():
    keywords = {
        word for s in group(read_csv(INPUTS / "wire-prefix.csv")).stories for word in s.keywords
    }
    assert "机场" in keywords
    assert [word for word in keywords if set(word) & set("星河社讯")] == []


def test_a_table_alone_has_the_headlines_that_the_stories_have():
    rows = [
        *invented(),
        {"id": "a", "body": "No title here"},
        {"id": "b", "title": "[속보] 달빛섬에 돌고래 떼"},
    ]
    titles = {row["story_id"]: row["story_title"] for row in group(rows).table()}
    assert titles == {story.id: story.title for story in group(rows).stories}
