"""Markup is read once, and only where it is markup."""

import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import rss

from storyfold.files.formats.feed import parse_feed
from storyfold.text.furniture.titles import clean_title
from storyfold.text.markup.plain import from_html
from storyfold.text.readable import readable

MENTIONS = [
    "Add a <script> tag to the page, then reload",
    "The <title> element, and why <b> is not <strong>",
    "Why <script> needs its </script> today",
    "<dialog> is now in every browser",
    'Why <input type="date"> is broken',
    "Stop using <br> for spacing",
    "From List<T> to Option<A> and vector<time>",
    "if a <b then c> d, and x<i or y>2",
    "DU PONT <DD> WINS SUIT AGAINST PHILLIPS <P>",
    "Write to <news@example.com> about <Parasite>",
    "영화 <기생충> 과 <div> 태그",
    "使用<table>标签排版",
    "Use <!-- and --> for comments",
    "What is <!DOCTYPE html> for?",
    "<TIME>지 선정 올해의 인물",
    "Box<P> in Rust",
    "Put it between <b> and </b> for now",
    "줄바꿈은 <br> 태그로 한다",
    "Too many <div>s",
]


def atom(kind, title, body=""):
    entry = f'<title type="{kind}">{title}</title><content type="{kind}">{body}</content>'
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'


def json_feed(**item):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [item]})


def carriers(text):
    """Every way in which a feed may rightly send this plain text as a title and a body."""
    once, twice = escape(text), escape(escape(text))
    xhtml = f'<div xmlns="http://www.w3.org/1999/xhtml">{once}</div>'
    return [
        atom("text", once, once),
        atom("html", twice, f"<![CDATA[<p>{once}</p>]]>"),
        atom("xhtml", xhtml, xhtml),
        json_feed(title=text, content_text=text),
        json_feed(title=text, content_html=once),
    ]


def read(feed):
    (article,) = parse_feed("feed", feed).articles
    return article.title, article.body


@pytest.mark.parametrize("text", MENTIONS)
def test_a_tag_that_is_only_mentioned_stays(text):
    once = escape(text)
    unlabelled = [
        rss({"title": once, "description": once}),
        rss({"title": escape(once), "description": escape(f"<p>{once}</p>")}),
        rss({"title": f"<![CDATA[{text}]]>", "description": f"<![CDATA[{once}]]>"}),
        rss({"title": once, "description": once}, title="Broken & lenient"),
    ]
    assert {read(feed) for feed in (*carriers(text), *unlabelled)} == {(text, text)}
    assert readable(text) == readable(once) == readable(f"<p>{once}</p>").strip() == text


@pytest.mark.parametrize("text", ["Write <b>bold</b> as here", "Write &lt; for it, and &amp; too"])
def test_what_a_feed_declares_is_believed_and_not_read_again(text):
    for feed in carriers(text):
        title, body = read(feed)
        assert title == body == clean_title(title[:400]) == readable(body) == text


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<b>삼성</b>전자 &quot;실적&quot;", '삼성전자 "실적"'),
        ("one<br>two", "one two"),
        ("one <br> two <br> three", "one two three"),
        ("Shares rose. <br /> The board met.", "Shares rose. The board met."),
        ("First. <p> second", "First. second"),
        ("실적 발표 <br> 영업이익 증가", "실적 발표 영업이익 증가"),
        ("<b> Acme </b> wins", "Acme wins"),
        ('Acme wins. <a href="http://example.com/">', "Acme wins."),
        ("Acme <font color=red>wins", "Acme wins"),
        ("Acme <strong>wins", "Acme wins"),
        ('Shares rose <img src="a.j', "Shares rose"),
        (
            "<p><Table for Six> and <A Quiet Place> <a>open</a></p>",
            "<Table for Six> and <A Quiet Place> open",
        ),
        ("one <!-- ad --> two", "one two"),
        ("one</p>two", "one two"),
        ("one<o:p></o:p> <del>two</del><my-ad></my-ad>", "one two"),
        ("<details open><summary>one</summary>two</details>", "one two"),
        ('one <img src="a.png" alt="a > b"> two', "one two"),
        ('<img data-caption="<p>x</p>" src=a>one', "one"),
        ("<p hidden class=a>one<svg><path d='M0'/><title>x</title></svg>", "one"),
        ("<p>one</p><style>p > a {}</style><script>if (a<b) x('</p>')</script>", "one"),
        ("<p>one</p><script>cut('off", "one"),
        ('<svg width="9">one<iframe src="/a">two', "one two"),
        ('<p>one<iframe src="/a"/>two<script src="/a.js">three</p>', "one two three"),
        ("<p>Add a <script> tag, then <Parasite></p>", "Add a <script> tag, then <Parasite>"),
        ("<p>if a <b then c</p>", "if a <b then c"),
        ("&lt;p&gt;one &amp;amp; two&lt;/p&gt;", "one & two"),
        ("&amp;quot;one&amp;quot; R&D&copy=1", '"one" R&D&copy=1'),
        ("<div>" * 3000 + "deep" + "</div>" * 3000 + "after", "deep after"),
    ],
    ids=lambda value: value[:30],
)
def test_markup_leaves_its_words_and_no_stray_tag(markup, words):
    assert " ".join(readable(markup).split()) == words
    assert " ".join(read(rss({"description": escape(markup)}))[1].split()) == words


def test_html_under_a_plainly_wrong_label_is_read():
    feed = atom("text", "It&amp;#8217;s AT&amp;amp;T", escape("<p>one</p><p>two</p>"))
    assert read(feed) == ("It’s AT&T", "one\ntwo")


@given(st.lists(st.text("ab<>&;/!-\"'= 가", min_size=1).map(lambda text: f"x{text}x")), st.data())
def test_escaped_text_comes_out_of_any_markup_whole(texts, data):
    wrappers = st.sampled_from(["<p>{}</p>", "<li><a href='>'>{}</a><!-- c -->", "<br/>{}<hr>"])
    markup = "".join(data.draw(wrappers).format(escape(text)) for text in texts)
    assert list(filter(None, from_html(markup).split("\n"))) == texts
