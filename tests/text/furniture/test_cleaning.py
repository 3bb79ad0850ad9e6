import pytest

from storyfold.text.furniture.bodies import clean_body
from storyfold.text.furniture.titles import clean_title

KOREAN = "가람중앙은행이 기준금리를 내렸다. 인하는 2년 만이다."
ENGLISH = "The bridge was closed on Monday. Nobody was hurt."
CHINESE = "云临高铁正式开通运营。沿线共设九座车站。"


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        (KOREAN, "(서울=가상통신) 홍길동 기자 = ", " hong@example.com"),
        (KOREAN, "[허구경제=홍길동 기자] ", "홍길동 기자 hong@example.com▶ 인기 만화 보기"),
        (KOREAN, "[상상일보]", "<저작권자 ⓒ 상상일보, 무단 전재 및 재배포 금지>"),
        (KOREAN, "[앵커]\n", "\nCopyright ⓒ 모의방송. All rights reserved.\n구독\n많이 본 뉴스\n0"),
        (KOREAN, "<p>", "</p><script>track('a < b')</script>"),
        (ENGLISH, "MARLOW (Invented Wire) - ", "\n Reuter"),
        (ENGLISH, "By Staff Writer\n", "\n\nCopyright © 2026 The Imaginary Post, LLC."),
        (ENGLISH, '<div class="a"><!-- ad --><b>', "</b></div>"),
        (CHINESE, "虚构社云岭3月2日电 (记者 某某)", "返回搜狐，查看更多\n责任编辑："),
    ],
)
def test_furniture_is_cut(text, before, after):
    assert clean_body(before + text + after) == text


@pytest.mark.parametrize(
    "body",
    [
        "그는 E=mc² 공식을 설명했다. 이 식(질량=에너지)은 [상대성 이론]에서 나온다. 강연은 끝났다.",
        "법원은 저작권자의 허락 없는 무단 전재를 금지한다고 판결했다. 피고는 항소했다.",
        "Acme <ACM> said a < b and c > d [sic] in its R&D report. Copyright law was not at issue.",
        "Shares rose (by 3%) - the most in a year. Ask @acme for more.",
        "이날 간담회(출입기자)에서 그는 말했다. 질문은 없었다.",
        "사진 ⓒ 가상통신\n"
        + "가람중앙은행이 기준금리를 연 3.00%에서 2.75%로 0.25%포인트 내렸다고 2일 밝혔다.",
        "광장의 시민들. ⓒ 가상통신\n불이 났다.\n다친 사람은 없다.",
    ],
)
def test_the_article_itself_is_left_alone(body):
    assert clean_body(body) == body


def test_only_the_byline_is_cut_from_a_body_with_an_equals_sign():
    text = "수식 a = b [증명]은 틀렸다. 그는 (가=나) 꼴이라고 했다."
    assert clean_body("(서울=가상통신) 홍길동 기자 = " + text) == text


def test_a_first_line_that_repeats_the_title_is_cut():
    assert clean_body(f"原标题：高铁开通\n{CHINESE}", "高铁开通") == CHINESE


@pytest.mark.parametrize(
    ("title", "cleaned"),
    [
        ("[속보][단독] 금리 인하(종합2보)", "금리 인하"),
        ("【快讯】高铁开通（组图）", "高铁开通"),
        ("UPDATE 2-Bridge closed", "Bridge closed"),
        ("BREAKING: &quot;Bridge&quot; closed", '"Bridge" closed'),
        ("Bridge closed - The Imaginary Post", "Bridge closed"),
        ("Bridge closed - but for how long?", "Bridge closed - but for how long?"),
        ("Final score: Marlow 2 - Fenwick 1", "Final score: Marlow 2 - Fenwick 1"),
        ("삼성(주) 실적 [표] 공개", "삼성(주) 실적 [표] 공개"),
        ("[오늘의 운세]", "[오늘의 운세]"),
    ],
)
def test_titles_lose_their_labels(title, cleaned):
    assert clean_title(title, "The Imaginary Post") == cleaned
