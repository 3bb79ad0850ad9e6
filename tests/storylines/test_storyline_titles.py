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
        (
            "ko",
            "태양의 후예 종영|송중기, 태양의 후예 소감|태양의 후예 송중기 출국",
            "태양의 후예 · 송중기",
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


@pytest.mark.parametrize(
    ("earlier", "stays"),
    [("Dockers · port strike", True), ("Dockers · port", False), ("Port strike · Voss", False)],
)
def test_an_earlier_title_stays_while_the_headlines_bear_it_out_nearly_as_well(earlier, stays):
    headlines = [
        "Dockers vote for a port strike",
        "Port strike halts ferries",
        "Dockers end port strike",
    ]
    title = title_of([TitledStory(each, 1, "en") for each in headlines], earlier)
    assert title == (earlier if stays else "Port strike · Dockers")
