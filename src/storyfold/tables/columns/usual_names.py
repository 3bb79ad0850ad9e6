"""The names that columns usually have."""

from collections.abc import Mapping, Sequence

# A role is what a column is for, such as "title". For each role, this gives the names that its
# column usually has, from the surest to the least sure, in the form that `bare_name` gives.
UsualNames = Mapping[str, Sequence[str]]

ARTICLE_COLUMNS: UsualNames = {
    role: names.split()
    for role, names in {
        "id": """id articleid newsid docid documentid guid uuid 뉴스식별자 기사id 기사번호 식별자 아이디
            新闻id 文章id 编号 編號""",
        "title": """title headline articletitle newstitle headlinetext webtitle heading 제목 기사제목
            뉴스제목 헤드라인 타이틀 표제 标题 新闻标题 文章标题 题目 標題 新聞標題 タイトル 見出し
            contenttitle título titulo titular titre titel überschrift schlagzeile titolo tytuł
            заголовок başlık judul tiêuđề العنوان عنوان כותרת subject""",
        "body": """body content text articlebody articletext articlecontent newscontent newsbody
            fulltext maintext bodytext contents contenttext contenthtml article main 본문 기사본문
            뉴스본문 기사내용 뉴스내용 내용 전문 기사 正文 新闻正文 文章正文 新闻内容 文章内容 内容 內容 內文
            本文 文本 texto cuerpo contenido conteúdo conteudo texte contenu inhalt testo contenuto tekst
            treść текст içerik metin nộidung النص المحتوى description summary abstract snippet excerpt
            shortdescription lead 요약 摘要 简介 resumen resumo descripción descripcion descrição résumé
            beschreibung zusammenfassung descrizione описание isi""",
        "outlet": """outlet source press publisher sourcename pressname medianame mdname media
            publication newspaper provider agency office officename sitename site sourcedomain domain
            언론사 언론사명 신문사 매체 매체명 출처 来源 新闻来源 文章来源 媒体 媒体名称 來源 媒體 feed
            sourcetitle origintitle feedtitle feedname fuente medio periódico fonte veículo quelle
            zeitung testata źródło источник издание kaynak sumber المصدر""",
        "url": """url link articleurl newsurl weburl articlelink newslink originallink permalink href
            링크 기사링크 뉴스링크 기사url 뉴스url 원문링크 원문주소 기사주소 주소 链接 新闻链接 文章链接
            原文链接 网址 連結 網址 canonicalhref alternatehref enlace lien ссылка الرابط""",
        "published": """published publishedat publisheddate publishdate publishedtime publishtime
            pubdate pubtime publicationdate datepublished datepublish webpublicationdate articledate
            newsdate datetime date time timestamp createdat created createtime postedat posted regdate
            일자 날짜 일시 발행일 발행일시 발행일자 게시일 게시일시 작성일 작성일시 작성일자 작성시간 입력일
            입력일시 입력시간 등록일 등록일시 보도일 기사날짜 기사일자 시간 发布时间 发布日期 发表时间 发稿时间
            日期 时间 發布時間 發佈時間 發布日期 時間 日付 公開日 配信日時 fecha
            fechadepublicación fechadepublicacion fechapublicacion datadepublicação datedepublication
            datum veröffentlicht дата датапубликации tarih tanggal التاريخ updated updatedat modifydate modified""",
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

# A time of day, beside a column of dates.
CLOCK_COLUMNS = "time 시간 시각 时间 時間 hora heure uhrzeit ora время".split()
DATE_PARTS = (
    "year 년 연도 年 jahr année año ano anno год".split(),
    "month 월 月 monat mois mes mês mese месяц".split(),
    "day 일 日 tag jour día dia giorno день".split(),
)
# The fields of an object with such a name are the article's own, unlike those of `author` or `feed`.
WRAPPERS = frozenset(
    "fields data meta metadata attributes properties article item entry doc document node".split()
)
