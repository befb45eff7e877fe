import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import prose
from topicspider import extract
from topicspider.analysis.fields.dates import parse_date

TEXT = "<p>The harbour opened early that spring, and the first ships came in with timber and salt. It was the start of a long season, which they would talk about for years.</p>"  # noqa: E501
CHINESE = "<p>港口今天迎来了今年第一艘远洋货轮，码头上的工人从清晨就开始了装卸工作，预计三天内可以全部完成。</p>"


def read(head="", byline="", after="", text=TEXT, heading="<h1>Harbour notes</h1>", lang=""):
    html = f'<html lang="{lang}"><head>{head}</head><body><article>{heading}{byline}{text * 3}</article>{after}'
    return extract(html, "https://www.coastpost.example/doi/2031/04/12")


def linked_data(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("title", "heading", "expected"),
    [
        ("Harbour notes - Anything", "Harbour notes", "Harbour notes"),
        ("Harbour notes - The Coast Post", "", "Harbour notes"),
        ("Coast Post | Harbour notes", "Coast Post", "Harbour notes"),
        ("Paris - Dakar", "", "Paris - Dakar"),
        ("Tea &amp; cake", "Notes", "Tea & cake"),
        ("Notes on 7", "Notes", "Notes on 7"),
        ("=1+1", "Notes", "=1+1"),
        ("港口迎来首艘货轮_财经_示例网", "", "港口迎来首艘货轮"),
        ("", "Tides¶", "Tides"),
        ("", "", None),
    ],
)
def test_title(title, heading, expected):
    assert read(f"<title>{title}</title>", heading=f"<h1>{heading}</h1>").title == expected


def test_what_the_page_does_not_say_is_none():
    page = read(text="<p>By signing up you agree.</p><p>The bridge fell on 3 May 2012.</p><p>Fair on 4 May 2012</p>")
    assert (page.author, page.published, page.source, page.images) == (None, None, "coastpost.example", [])
    assert extract("").source is extract("").language is None


def test_linked_data_with_references():
    article = {"@type": "NewsArticle", "author": [{"@id": "#a"}, "Bo Chen"], "datePublished": "2019-03-02T10:00:00Z"}
    graph = [article, {"@id": "#a", "@type": "Person", "name": "Ann Lee"}, {"@type": "WebSite", "name": "Coast Post"}]
    page = read(linked_data({"@graph": graph}))
    assert (page.author, page.published, page.source) == ("Ann Lee; Bo Chen", "2019-03-02T10:00:00+00:00", "Coast Post")


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("By Ann Lee, Senior Editor | 2 March 2019", "Ann Lee"),
        ("Posted on March 2nd, 2019 by Ann Lee and Bo Chen", "Ann Lee; Bo Chen"),
        ('<a rel="author" href="/ann">Ann Lee</a> <time datetime="2019-03-02">Saturday</time>', "Ann Lee"),
        ("<span>By</span><span>Ann Lee</span> Updated 5 May 2020, published 2 Mar 2019", "Ann Lee"),
        ("2019年3月2日 作者：张三 李四 责任编辑：王五", "张三; 李四"),
        ("2019-03-02 08:10 作者： 来源：示例日报", None),
    ],
)
def test_byline_beats_comment(byline, author):
    comment = '<div class="comment"><span class="author">guest7</span> <time datetime="2021-11-20">then</time></div>'
    page = read(byline=f"<p>{byline}</p>", after=comment)
    assert (page.author, page.published) == (author, "2019-03-02")


def test_comments_are_no_byline():
    page = read(text="<p>Short.</p>", after='<div id="comments"><p>Posted by guest7 on 20 November 2021</p></div>')
    assert page.author is page.published is None


def test_metadata_date_holds_unless_the_byline_is_older():
    head = '<meta name="DC.date" content="2014-06-09">'
    assert read(head).published == read(head, "<p>3 May 2020</p>").published == "2014-06-09"
    assert read(head, "<p>3 May 2012</p>").published == "2012-05-03"
    assert read(head, "<p>Date: 8 May 1945</p>").published == "2014-06-09"


@pytest.mark.parametrize(("lang", "day"), [("en-US", "2020-03-04"), ("en-GB", "2020-04-03"), ("en", None)])
def test_an_ambiguous_date_needs_a_locale(lang, day):
    assert read(byline="<p>03/04/2020</p>", lang=lang).published == day


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Sat, 02 Mar 2019 10:00:00 GMT", "2019-03-02"),
        ("20190302", "2019-03-02"),
        ("1551520800", "2019-03-02T10:00:00+00:00"),
        ("25/03/2019", "2019-03-25"),
        ("2019-02-30", None),
        ("0001-01-01T00:00:00Z", None),
        ("1970-01-01T00:00:00Z", None),
        ("2019", None),
    ],
)
def test_parse_date(value, expected):
    assert parse_date(value) == expected


@pytest.mark.parametrize(
    "written",
    [
        "2021. március 5.", "2021. márc. 5-én", "2021. 03. 05.", "5 มีนาคม 2564", "5 มี.ค. 2564", "๕ มีนาคม พ.ศ. ๒๕๖๔",
        "5 มีนาคม ค.ศ. 2021", "৫ মার্চ, ২০২১", "৫ই মার্চ ২০২১", "মার্চ ৫, ২০২১", "٥ مارس ٢٠٢١", "٢٠٢١/٠٣/٠٥", "۵ مارس ۲۰۲۱",
        "in 2020. March 5, 2021",
    ],
)  # fmt: skip
def test_dates_in_other_orders_digits_and_eras(written):
    assert parse_date(written) == "2021-03-05"


@pytest.mark.parametrize("written", ["5 March 2564", "in 2020. November 5 was wet", "۱۴۰۰/۰۳/۰۵", "2021. március 45."])
def test_what_only_looks_like_such_a_date(written):
    assert parse_date(written) is None


def test_months_in_capitals_or_without_accents():
    written = ("5 EKİM 2021", "5 KASIM 2021", "5 fevrier 2021", "5 ΜΑΡΤΙΟΥ 2021")
    assert [parse_date(one)[5:7] for one in written] == ["10", "11", "02", "03"]


@pytest.mark.parametrize(
    ("byline", "source"),
    [
        ("2018年7月5日 来源：示例日报 作者：某某", "示例日报"),
        ("來源:示例日報2024-05-13 08:49", "示例日報"),
        ("图片来源：示例图库", "Coast Post"),
        ("Source: Harbour Wire", "Harbour Wire"),
        ("Originally published on March 2, 2019", "Coast Post"),
    ],
)
def test_source(byline, source):
    assert read('<meta property="og:site_name" content="Coast Post">', f"<p>{byline}</p>").source == source


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("", TEXT, "en"),
        ("en-US", CHINESE, "zh"),
        ("en", "<p>Wilhelm Röntgen, Hendrik Lorentz, Pieter Zeeman, Élie Ducommun, Theodor Mommsen</p>", "en"),
        ("", "<p>Порт открыли ранней весной, и первые суда пришли с лесом.</p>" * 5 + TEXT, "ru"),
        ("pt_BR", "<p>Olá</p>", "pt"),
        ("en", "<p>Der Hafen ist nicht groß, und eine Fähre wird auch im Winter von dem Wind getrieben.</p>", "de"),
        ("", "<p>Satama avattiin aikaisin keväällä.</p>", "fi"),
    ],
)
def test_language(lang, text, expected):
    assert read(lang=lang, text=text).language == expected


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Harbour notes", CHINESE * 20 + f"<pre>{'ship = harbour.open(spring)<br>' * 80}</pre>" + CHINESE * 20, "zh"),
        ("9.6. inetd 港口", CHINESE * 2 + TEXT * 8, "zh"),
        ("Harbour notes", CHINESE * 2 + TEXT * 8, "en"),
        ("港口 means harbour", TEXT * 8, "en"),
    ],
    ids=["long listing", "partly translated", "quotation", "title alone"],
)
def test_language_of_mixed_text(title, text, expected):
    assert extract(f"<title>{title}</title><article><h1>{title}</h1>{text}</article>").language == expected


def test_a_name_in_parts():
    byline = '<p class="author"><span class="firstname">Ann</span> <span class="surname">Berg</span></p>'
    assert read(byline=byline).author == "Ann Berg"


def test_images_beside_the_menu_are_left_out():
    html = f'<div><img src="/banner.png"></div><nav>Home</nav>{TEXT}<img src="/ship.jpg">{TEXT}'
    assert extract(html, "https://example.org/").images == ["https://example.org/ship.jpg"]


def test_images_of_the_body_only():
    pictures = """<figure><img src="/ship.jpg"><figcaption>A ship</figcaption></figure><img src="/dot.gif" width="1">
    <p><img src="data:," data-src="/quay.jpg"></p><img class="avatar" src="/ann.jpg">"""
    page = read(text=TEXT + pictures + TEXT, after='<footer><img src="/award.png">Ours</footer>')
    assert page.images == [f"https://www.coastpost.example/{name}.jpg" for name in ("ship", "quay")]


KEYS = st.sampled_from(
    ["@type", "@graph", "@id", "@value", "mainEntity", "author", "name", "headline", "datePublished"]
)
LEAVES = st.none() | st.integers() | st.text(max_size=8) | st.sampled_from(["Article", "WebSite", "a\0\ud800b"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))
PIECES = [
    "By ",
    "by",
    ",",
    " and ",
    "Ann",
    " ",
    "2019",
    "-",
    "3",
    "/",
    " May ",
    "作者：",
    "来源：",
    "|",
    "(",
    "_",
    "the ",
]
LINES = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(KEYS, VALUES), LINES)
def test_any_metadata_gives_storable_fields(data, line):
    page = read(f"<title>{line}</title>" + linked_data({"@type": "Article"} | data), f"<p>{line}</p>")
    for value in (page.title, page.author, page.source):
        assert value is None or (value and b"\0" not in value.encode())
    assert page.published is None or datetime.fromisoformat(page.published)


@pytest.mark.parametrize(
    "line",
    [
        "Veröffentlicht am 14. März 2022",
        "Mis à jour le 1er avril 2023, publié le 14 mars 2022",
        "14 de marzo de 2022",
        "14 марта 2022 г.",
        "14 marca 2022",
        "14 Mart 2022",
        "14 مارس 2022",
        "14 मार्च 2022",
        "2022년 3월 14일",
        "ngày 14 tháng 3 năm 2022",
        "12 views 2022-03-14",
    ],
)
def test_dates_in_other_languages(line):
    assert read(byline=f"<p>{line}</p>").published == "2022-03-14"


@pytest.mark.parametrize(
    ("updated", "published"),
    [
        ("Frissítve: 2023. május 5.", "Közzétéve: 2022. március 14."),
        ("Utolsó módosítás: 2023. 05. 05.", "2022. 03. 14."),
        ("อัปเดตล่าสุด 5 พฤษภาคม 2566", "เผยแพร่ 14 มีนาคม 2565"),
        ("আপডেট: ৫ মে ২০২৩", "প্রকাশ: ১৪ মার্চ ২০২২"),
        ("آخر تحديث: 5 مايو 2023", "تاريخ النشر: 14 مارس 2022"),
        ("به‌روزرسانی: 2023/05/05", "انتشار: 2022/03/14"),
        ("עודכן: 5 במאי 2023", "פורסם: 14 במרץ 2022"),
        ("Päivitetty 5.5.2023", "Julkaistu 14.3.2022"),
        ("Uppdaterad 5 maj 2023", "Publicerad 14 mars 2022"),
        ("Оновлено 5 травня 2023", "14 березня 2022"),
        ("Cập nhật 5 tháng 5 năm 2023", "14 tháng 3 năm 2022"),
        ("5 मई 2023 को अपडेट किया गया", "14 मार्च 2022"),
        ("2023年5月5日 更新", "2022年3月14日 公開"),
        ("5 Mayıs 2023 tarihinde güncellendi", "14 Mart 2022 | 3 saat önce güncellendi"),
    ],
)
def test_an_update_is_not_the_publication(updated, published):
    assert read(byline=f"<p>{updated}</p><p>{published}</p>").published == "2022-03-14"
    assert read(byline=f"<p>{updated}</p>").published == "2023-05-05"


@pytest.mark.parametrize(
    "line",
    ["2023年5月5日更新 2022年3月14日公開", "2022年3月14日公開 2023年5月5日更新", "2022年3月14日 更新 2023年5月5日"],
)
def test_a_verb_between_two_dates(line):
    assert read(byline=f"<p>{line}</p>").published == "2022-03-14"


@pytest.mark.parametrize(
    ("line", "is_label"),
    [
        ("Publikation: 14. März 2022.", True),
        ("Ngày đăng: 14/03/2022", True),
        ("Последнее изменение: 14 марта 2022 года.", True),
        ("Besuch in der Bundesrepublik am 14. März 2022.", False),
        ("The Czech Republic: 14 March 2022", False),
        ("Hạn đăng ký: 14/03/2022", False),
        ("Изменения с 14 марта 2022 года.", False),
    ],
)
def test_a_word_that_only_holds_a_label_dates_nothing(line, is_label):
    html = f"<title>Harbour</title><article><h1>Harbour</h1>{prose('a')}<p>{line}</p></article>"
    assert extract(html).published == ("2022-03-14" if is_label else None)
