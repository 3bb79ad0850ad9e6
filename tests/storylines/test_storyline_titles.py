import pytest

from storyfold.storylines.titles import TitledStory, title_of


@pytest.mark.parametrize(
    ("language", "headlines", "title"),
    [
        (
            "en",
            "Ada Voss named Secretary of State|Senate questions Ada Voss|"
            "Who is Ada Voss, the next Secretary of State?",
            "Ada Voss · Secretary of State",
        ),
        (
            "en",
            "Dockers vote for a port strike|Port strike halts ferries|Dockers end port strike",
            "Port strike · Dockers",
        ),
        (
            "ko",
            "솔내버스 노조가 파업 예고|솔내버스 노조, 파업 돌입|파업 끝낸 솔내버스",
            "솔내버스 노조 · 파업",
        ),
        ("zh", "青竹乳业奶粉被查|青竹乳业召回奶粉|奶粉事件后青竹乳业停产", "青竹乳业 · 奶粉"),
    ],
)
def test_it_is_what_the_headlines_share_as_they_write_it(language, headlines, title):
    stories = [TitledStory(each, 1, language) for each in headlines.split("|")]
    assert sorted(title_of(stories).split(" · ")) == sorted(title.split(" · "))


@pytest.mark.parametrize(
    "headlines",
    [
        ["Dockers vote for a port strike", "Dockers end port strike"],
        ["Voss opens a bridge", "Voss closes a school", "Voss sells a ferry"],
        ["?", "!", ""],
    ],
)
def test_with_two_stories_or_little_in_common_it_is_the_headline_of_the_largest(headlines):
    stories = [TitledStory(each, 5 if at == 1 else 1, "en") for at, each in enumerate(headlines)]
    assert title_of(stories) == headlines[1]
