"""Which column holds what, told by its usual English, Korean and Chinese names."""

import re
from collections.abc import Mapping, Sequence

from storyfold.errors import InputError
from storyfold.tables.table import ColumnName, Table
from storyfold.text.unicode import normalize

# A role is what a column is for, such as "title". For each role, this gives the names that its
# column usually has, from the surest to the least sure, in the form that `bare_name` gives.
UsualNames = Mapping[str, Sequence[str]]

_LONGEST_NAME = 1000  # characters of a column's name that are looked at
_NOTE_OR_PUNCTUATION = re.compile(r"(?<=\w)\s*\([^()]*\)\s*$|[\W_]")
_MOST_LISTED = 20

ARTICLE_COLUMNS: UsualNames = {
    role: names.split()
    for role, names in {
        "id": """id articleid newsid docid documentid guid uuid 뉴스식별자 기사id 기사번호 식별자 아이디
            新闻id 文章id 编号 編號""",
        "title": """title headline articletitle newstitle headlinetext webtitle heading 제목 기사제목
            뉴스제목 헤드라인 타이틀 표제 标题 新闻标题 文章标题 题目 標題 新聞標題 タイトル 見出し subject""",
        "body": """body content text articlebody articletext articlecontent newscontent newsbody
            fulltext maintext bodytext contents contenttext contenthtml article main 본문 기사본문
            뉴스본문 기사내용 뉴스내용 내용 전문 기사 正文 新闻正文 文章正文 新闻内容 文章内容 内容 內容 內文
            本文 文本 description summary abstract snippet excerpt shortdescription lead 요약 摘要 简介""",
        "outlet": """outlet source press publisher sourcename pressname medianame mdname media
            publication newspaper provider agency office officename sitename site sourcedomain domain
            언론사 언론사명 신문사 매체 매체명 출처 来源 新闻来源 文章来源 媒体 媒体名称 來源 媒體 feed""",
        "url": """url link articleurl newsurl weburl articlelink newslink originallink permalink href
            링크 기사링크 뉴스링크 기사url 뉴스url 원문링크 원문주소 기사주소 주소 链接 新闻链接 文章链接
            原文链接 网址 連結 網址""",
        "published": """published publishedat publisheddate publishdate publishedtime publishtime
            pubdate pubtime publicationdate datepublished datepublish webpublicationdate articledate
            newsdate datetime date time timestamp createdat created createtime postedat posted regdate
            일자 날짜 일시 발행일 발행일시 발행일자 게시일 게시일시 작성일 작성일시 작성일자 작성시간 입력일
            입력일시 입력시간 등록일 등록일시 보도일 기사날짜 기사일자 시간 发布时间 发布日期 发表时间 发稿时间
            日期 时间 發布時間 發佈時間 發布日期 時間 日付 updated updatedat modifydate modified""",
    }.items()
}

# Where a portal gives its own link, one of these may hold the publisher's.
PUBLISHER_LINKS = """originallink originalurl origlink origurl publisherurl publisherlink sourceurl
    sourcelink canonicalurl externalurl 원문링크 원문주소 原文链接 原文連結 原文地址""".split()

VOTE_COLUMNS: UsualNames = {
    role: names.split()
    for role, names in {
        "item": """item itemid postid productid articleid storyid term query keyword searchterm post
            product id name url title 항목 검색어 키워드 상품 게시물 搜索词 关键词 商品 项目""",
        "voter": "voter voterid user userid uid username visitor session 사용자 회원 사용자id 用户 用户id",
        "action": "action event eventtype type kind behavior 행동 동작 이벤트 行为 操作 事件",
        "at": """at time timestamp ts datetime date votedat eventtime snapshot createdat when 일시 시각
            시간 날짜 일자 时间 日期""",
        "key": "key idempotencykey eventid voteid",
        "count": "count votes times 횟수 次数",
        "total": "total points score",
        "created": "created born submitted submittedat submittedest published publishedat 작성일 发布时间",
    }.items()
}


def bare_name(name: object) -> str:
    """A column's name without its letter case, spacing, punctuation or a note in brackets."""
    folded = normalize("NFKC", str(name)[:_LONGEST_NAME]).casefold()
    return _NOTE_OR_PUNCTUATION.sub("", folded)


def find_columns(
    table: Table, known: UsualNames, named: Mapping[str, ColumnName]
) -> dict[str, ColumnName]:
    """Find the column for each role that the table has.

    Args:
        table: Where to look.
        known: The roles that are wanted, with their columns' usual names.
        named: The columns that the caller has chosen for some roles.

    Returns:
        Each role's column, in the order of `known`.

    Raises:
        InputError: `named` has an unknown role, or a column that the table lacks.
    """
    found = {}
    for role, name in named.items():
        if role not in known:
            raise InputError(
                f"columns has the key {role!r}. Map roles to your columns' names, as in "
                f"{{'title': 'head'}}. The roles are: {', '.join(known)}."
            )
        found[role] = column_named(table, name, f"--{role}-column")
    for role, usual_names in known.items():
        if role in found:
            continue
        candidates = usual_columns(table, usual_names)
        if free := [column for column in candidates if column not in found.values()]:
            found[role] = _first_with_values(table, free)
    return {role: found[role] for role in known if role in found}


def _first_with_values(table: Table, columns: list[ColumnName]) -> ColumnName:
    """The first of these columns that is not empty, or the very first if all are."""
    if len(columns) == 1:  # with no choice, the rows need not be searched
        return columns[0]
    filled = table.with_values(columns)
    return next((column for column in columns if column in filled), columns[0])


def usual_columns(table: Table, usual_names: Sequence[str]) -> list[ColumnName]:
    """The table's columns that have one of these names, the surest first."""
    matching = [column for column in table.columns if bare_name(column) in usual_names]
    return sorted(matching, key=lambda column: usual_names.index(bare_name(column)))


def column_named(table: Table, name: ColumnName, flag: str = "") -> ColumnName:
    """The column of that name, or else the only one that is spelt alike.

    Raises:
        InputError: There is no such column. The message names `flag` as the remedy.
    """
    if name in table.columns:
        return name
    alike = [column for column in table.columns if bare_name(column) == bare_name(name)]
    if len(alike) == 1:
        return alike[0]
    remedy = f"Give {flag} one of" if flag else "Choose among"
    raise InputError(f'{table.name}: no column "{name}". {remedy} {quoted_names(table.columns)}.')


def quoted_names(names: Sequence[object]) -> str:
    """The first few names in quotes, for a message."""
    shown = ", ".join(f'"{name!s:.40}"' for name in names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        return f"{shown} and {len(names) - _MOST_LISTED} more"
    return shown
