import pytest


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp949", "똠방각하 금리 인하"),
        ("cp949", "날씨"),
        ("gb18030", "央行宣布降息𠮷"),
        ("gbk", "央行降息"),
        ("big5", "央行宣布調降利率"),
        ("shift_jis", "日銀が利下げ"),
        ("cp1252", "Café’s “naïve” résumé – €5"),
        ("cp1252", "Müller tritt zurück"),
    ],
)
def test_even_a_short_file_is_decoded_and_the_guess_is_said(grouped, encoding, title):
    rows, said = grouped("a.csv", f"title\n{title}\n".encode(encoding))
    assert rows[0]["title"] == title
    assert "--encoding" in said
    assert (
        "Note"
        not in grouped("a.csv", f"title\n{title}\n".encode(encoding), "--encoding", encoding)[1]
    )
