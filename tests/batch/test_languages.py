"""Any language is grouped on its own terms, whatever stands beside it and however it is spelled."""

import pytest
from samples import INPUTS, five_articles, partition, read_csv

import storyfold
from storyfold import group
from storyfold.sketch.spelling import all_respelled
from storyfold.text.languages.detection import LanguageDetector, language_of
from storyfold.text.languages.spelling import respelled, spellings

FIVE = five_articles()
STORIES = [[1, 2], [3, 4], [5]]


@pytest.mark.parametrize("language", FIVE)
def test_five_articles_group_sensibly_and_have_their_language(language):
    result = group(FIVE[language])
    assert partition(result.story_ids) == STORIES
    assert {member.language for story in result.stories for member in story.members} == {language}


@pytest.mark.parametrize("language", FIVE)
def test_unrelated_articles_stay_apart(language):
    assert len(group(FIVE[language][::2]).stories) == 3


def test_languages_together_give_what_each_gives_alone():
    result = group([row for rows in FIVE.values() for row in rows])
    found = {
        (story.language, tuple(member.id for member in story.members)) for story in result.stories
    }
    assert found == {
        (language, tuple(rows[row - 1]["id"] for row in story))
        for language, rows in FIVE.items()
        for story in STORIES
    }


def test_an_outlets_usual_language_settles_its_short_items():
    short = "Marlow : le maire reste"
    assert language_of(short) != "fr"
    texts = [row["body"] for language in ("fr", "de") for row in FIVE[language]]
    outlets = ["Le Phare"] * 5 + ["Der Bote"] * 5
    languages = LanguageDetector()
    languages.of(texts, outlets)
    assert languages.of([short], ["Le Phare"]) == ["fr"]
    assert languages.of([FIVE["es"][0]["body"], "국회 개원"], ["Le Phare"] * 2) == ["es", "ko"]


def test_a_japanese_headline_without_kana_is_japanese_at_a_japanese_outlet():
    titles = [*(row["title"] for row in FIVE["ja"]), "首相辞任表明"]
    assert LanguageDetector().of(titles, ["朝霞新聞"] * 6) == ["ja"] * 6


def test_a_wrong_guess_does_not_keep_an_article_from_its_story():
    rows = [{"title": row["title"]} for row in FIVE["de"][2:4]]
    rows += [{"title": "Velden Markt Brand: Live Video"}]
    (story,) = group(rows).stories
    assert (story.language, story.members[2].language != "de") == ("de", True)


@pytest.mark.parametrize("text", ["", "12:30", "\x00\x85\ud800\uffff\U0001fffe", "😀 !!"])
def test_a_text_without_words_has_no_language(text):
    assert LanguageDetector().of([text], [""]) == [language_of(text)] == ["other"]


@pytest.mark.parametrize(
    "titles",
    [
        ("临江国际机场扩建计划获批", "臨江國際機場擴建計劃獲批"),
        ("أعلن إغلاق المدرسة الكبرى", "اعلن اغلاق المدرسه الكبري"),
        ("كَتَبَ الوَزِيرُ رِسَالَةً", "كتب الوزيـــر رسالة"),
        ("ILICA İLÇESİNDE ÇARŞI YANGINI", "Ilıca ilçesinde çarşı yangını"),
        ("Grève à l’école de Bœuf-sur-Mer", "GREVE A L'ECOLE DE BOEUF-SUR-MER"),
        ("Große Straße gesperrt", "GROSSE STRASSE GESPERRT"),
        ("Ёлку привезли в Орёл", "Елку привезли в Орел"),
        ("Σεισμός στην Αθήνα", "ΣΕΙΣΜΟΣ ΣΤΗΝ ΑΘΗΝΑ"),
        ("שָׁלוֹם בָּעִיר", "שלום בעיר"),
    ],
)
def test_two_spellings_are_copies_in_group_but_keep_their_own_fingerprints(titles):
    table = group({"title": title} for title in titles).table()
    assert [row["duplicate_of"] for row in table] == [None, "1"]
    assert [row["title"] for row in table] == list(titles)
    assert storyfold.jaccard(*titles) < 1


@pytest.mark.parametrize("name", ["arabic-spelling.txt", "turkish-case.txt"])
def test_one_text_in_two_spellings_is_a_copy(storyfold_command, tmp_path, name):
    storyfold_command("group", INPUTS / name, "-o", tmp_path / "out.csv")
    assert [row["duplicate_of"] for row in read_csv(tmp_path / "out.csv")] == ["", "1"]


def test_the_kernel_respells_as_python_does_and_once_is_enough():
    texts = ["", "plain", "한글만", "\u0301", "".join(map(chr, spellings())), "é\ud800ß😀"]
    once = all_respelled(texts)
    assert once == list(map(respelled, texts)) != texts
    assert all_respelled(once) == once
