"""The words of a title that could name an event."""

import pytest

from storyfold.text.languages.words import title_words


@pytest.mark.parametrize(
    ("language", "title", "words"),
    [
        ("hi", "सूरजपुर के बाजार में भीषण आग", "सूरजपुर बाजार भीषण आग"),
        ("ta", "சென்னையில் கனமழை", "சென்னையில் கனமழை"),
        ("ar", "حَرِيق في سوق الواحة", "حَرِيق سوق الواحة"),
        ("he", 'צה"ל תקף את העיר', 'צה"ל תקף העיר'),
        ("fr", "Le prix de l’énergie dans le sud", "prix énergie sud"),
        ("tr", "Erdoğan'ın Ankara ziyareti", "Erdoğan Ankara ziyareti"),
        ("en", "JAPAN OUTPUT RISES 2.5 PCT TO 30 MLN TONNES", "JAPAN OUTPUT RISES TONNES"),
        ("fr", "Un cessez-le-feu à Saint-Jean-de-Luz", "cessez-le-feu Saint-Jean-de-Luz"),
        ("en", "O'Brien's 10 km race", "O'Brien race"),
        ("ko", "대통령은 그렇게 말했다…국회에서 예산안을 꼼꼼히 심사", "대통령 국회 예산안 심사"),
        ("zh", "财联社：区块链公司为什么上市", "财联社 区块链 公司 上市"),
        ("zh", "國際機場擴建", "國際 機場 擴建"),
        ("ja", "ロシアが核使用基準引き下げ", "ロシア 核使用基準"),
    ],
)
def test_the_words_of_a_title_are_whole_and_name_something(language, title, words):
    assert list(title_words(title, language).values()) == words.split()
