from types import SimpleNamespace

import pytest
from sqlalchemy import create_engine, text

from topicspider.errors import UserError
from topicspider.tasks.induce import suggest_task, with_database
from topicspider.tasks.publishing.table import MirrorTable
from topicspider.tasks.run.filters import next_address, read_records
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.loader import parse_tasks
from topicspider.tasks.spec.model import Filter, Key, Locator, Task
from topicspider.tasks.spec.tables import columns_of
from topicspider.tasks.spec.writer import task_xml

SITE = "https://news.example"
MENU = (
    "<nav><ul>" + "".join(f'<li><a href="/section/{n}">Section number {n}</a></li>' for n in range(30)) + "</ul></nav>"
)
STORY = "<p>The harbour reopened on day {0}, and the first ferries left at dawn with more passengers than ever.</p>"


def document(body, head="<title>Harbour News</title>"):
    return f"<html><head>{head}</head><body>{MENU}{body}</body></html>"


def cards(numbers, pager=""):
    rows = "".join(
        f'<article class="card post-{1000 + n} {"odd" if n % 2 else "even"}"><a href="/tag/{n}">Tag {n}</a>'
        f'<h2><a href="/story/{n}">Ferry report {n}</a></h2><a class="author" href="/author/{n}">Writer {n}</a>'
        f'<time datetime="2024-05-{n + 10}">yesterday</time></article>'
        for n in numbers
    )
    return document(f"<main>{rows}</main>{pager}")


def story(n):
    head = f'<title>Ferry report {n}</title><meta name="author" content="Ada Moss">'
    head += '<meta property="article:published_time" content="2024-05-03">'
    return document(f"<article><h1>Ferry report {n}</h1>{STORY.format(n) * 3}</article>", head)


def suggest(pages, asked=None):
    def fetch(url):
        if asked is not None:
            asked.append(url.removeprefix(SITE))
        if url.removeprefix(SITE) not in pages:
            raise UserError(f"{url} answered HTTP 404")
        return SimpleNamespace(url=url, text=pages[url.removeprefix(SITE)])

    return suggest_task(f"{SITE}/list", fetch)


def records(one, html, path="/list"):
    return read_records(one, TaskPage(html, SITE + path))


def test_a_news_list_gives_rows_and_detail_fields():
    pages = {"/list": cards(range(5))} | {f"/story/{n}": story(n) for n in range(5)}
    task = suggest(pages)
    list_filter, detail = task.filters
    assert list_filter.row.css == "article.card"
    assert records(list_filter, cards([7, 8])) == [
        {"url": f"{SITE}/story/{n}", "title": f"Ferry report {n}", "author": f"Writer {n}", "date": f"2024-05-1{n}"}
        for n in (7, 8)
    ]
    [found] = records(detail, story(9), "/story/9")
    assert (found["title"], found["author"], found["date"][:10]) == ("Ferry report 9", "Ada Moss", "2024-05-03")
    assert "reopened on day 9" in found["body"] and "Section" not in found["body"]
    assert (task.id, task.hashcode) == ("news-example-list", ("list.url",))


def test_pages_that_robots_txt_forbids_are_not_studied():
    asked = []
    task = suggest({"/list": cards(range(5)), "/robots.txt": "User-agent: *\nDisallow: /story/"}, asked)
    assert asked == ["/list", "/robots.txt"] and len(task.filters) == 2


def test_the_written_task_reads_back():
    task = with_database(suggest({"/list": cards(range(5))}), "sqlite:///news.db")
    assert parse_tasks(task_xml(task), "news.xml") == [task]


def test_any_key_can_be_a_column():
    keys = tuple(Key(name, Locator(css="a")) for name in ("order", "list-price", "标题"))
    task = with_database(Task("shop", (Filter("list", keys, urls=(SITE,)),)), "sqlite://", "order")
    with create_engine("sqlite://").begin() as database:
        row = columns_of(task)
        MirrorTable(task, "order", database).replace(database, [], [({"标题": "list.标题"}, row)])
        assert database.execute(text('SELECT "order", "标题" FROM "order"')).all() == [("list.order", "list.标题")]


def test_a_title_that_only_the_text_gives_gets_a_selector():
    def plain(n):
        return document(f'<div class="logo"><h1>Harbour News</h1></div><td class="bt">Ferry report {n}</td>{STORY}')

    detail = suggest({"/list": cards(range(5))} | {f"/story/{n}": plain(n) for n in range(5)}).filters[1]
    assert records(detail, plain(9))[0]["title"] == "Ferry report 9"


@pytest.mark.parametrize(
    "pager",
    [
        '<div class="pager">{back}<a href="/list?page={next}">Next</a> <a href="/list?page=9">Last</a></div>',
        '<div class="fy">{back}<a href="/list?page={next}">下一页</a></div>',
        '<ul class="pagination">{back}<li class="active"><a>{page}</a></li><li><a href="/list?page={next}">{next}</a>',
        '<p class="pages">{back}<a href="/list?page={next}"><img alt="next" src="n.gif"></a></p>',
    ],
)
def test_the_next_link_also_works_on_later_pages(pager):
    def listed(page):
        back = "".join(f'<li><a href="/list?page={n}">{n}</a></li>' for n in range(1, page))
        return cards(range(page * 4, page * 4 + 4), pager.format(back=back, page=page, next=page + 1))

    paging = suggest({"/list": listed(1), "/list?page=2": listed(2)}).filters[0].paging
    third = listed(3).replace("Ferry report", "Next 下一页")
    assert next_address(paging.next, TaskPage(third, f"{SITE}/list?page=3")) == f"{SITE}/list?page=4"


def test_a_next_link_that_brings_no_rows_is_no_paging():
    pages = {"/list": cards(range(5), '<a href="/list?page=2">Next</a>'), "/list?page=2": document("<p>Sign in</p>")}
    assert suggest(pages).filters[0].paging is None


def test_a_thread_gives_posts_and_follows_no_profile():
    posts = "".join(
        f'<div class="post"><a class="username" href="/members/{n}">sailor{n}</a> <a href="/posts/{n}">#{n}</a>'
        f'<span class="when">2024-05-1{n}</span><div class="message">{STORY.format(n)}</div></div>'
        for n in range(4)
    )
    task = suggest({"/list": document(posts)})
    [list_filter] = task.filters
    last = records(list_filter, document(posts))[-1]
    assert last == {"body": STORY.format(3)[3:-4], "author": "sailor3", "date": "2024-05-13"}
    assert task.hashcode == ("list.body", "list.author")


def test_an_old_chinese_table_leaves_its_head_out():
    rows = "".join(
        f'<tr><td><a href="/n/{n}.htm">关于第{n}次会议的通知</a></td><td>2024-05-1{n}</td></tr>' for n in range(6)
    )
    page = document(f'<table class="list"><tr><th>标题</th><th>日期</th></tr>{rows}</table>')
    found = records(suggest({"/list": page}).filters[0], page)
    assert len(found) == 6
    assert found[0] == {"url": f"{SITE}/n/0.htm", "title": "关于第0次会议的通知", "date": "2024-05-10"}


def test_a_table_of_data_gives_a_key_for_each_column():
    rows = "".join(f"<tr><td>Town {n}</td><td>{n * 977}</td></tr>" for n in range(8))
    page = document(f"<table><tr><th>Town</th><th>People (2024)</th></tr>{rows}</table>")
    task = suggest({"/list": page})
    assert records(task.filters[0], page)[1] == {"town": "Town 1", "people_2024": "977"}
    assert parse_tasks(task_xml(task), "towns.xml") == [task]


def test_a_record_of_two_table_rows_is_read_from_the_one_with_its_title():
    rows = "".join(
        f'<tr class="entry"><td>{n}.</td><td class="title"><a href="/story/{n}">Long report on ferry {n}</a></td></tr>'
        f'<tr><td></td><td><b>{n} points</b> by <a href="/user?id={n}">sailor{n}</a> <i>{n} hours ago</i></td></tr>'
        for n in range(10)
    )
    page = document(f"<table>{rows}</table>")
    found = records(suggest({"/list": page}).filters[0], page)
    assert [record["url"] for record in found] == [f"{SITE}/story/{n}" for n in range(10)]


@pytest.mark.parametrize("html", ["", "<p>One paragraph.</p>", '<div id="app"></div>'])
def test_a_page_without_rows_is_refused(html):
    with pytest.raises(UserError, match="no repeated rows"):
        suggest({"/list": html})
