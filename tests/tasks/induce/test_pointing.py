import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parsel import Selector

from topicspider.errors import UserError
from topicspider.tasks.induce import pointing
from topicspider.tasks.induce.selectors import select
from topicspider.tasks.run.page import TaskPage

ROWS = "".join(
    f'<tr class="item {"active" * (n == 1)}"><td><a href="/{n}">Rope number {n}</a></td>'
    f'<td class="{"bargain " * (n == 1)}cost">{n}.50</td></tr>'
    for n in range(4)
)
SHOP = f"""<div class="css-1a2b3c flex"><h1 class="mt-4 heading">Ropes</h1></div>
<table id="goods">{ROWS}</table><p class="pages"><a href="/2"><b>Next</b></a></p>"""


@pytest.fixture
def page():
    return TaskPage(SHOP, "https://shop.example/")


def test_one_element_is_named_by_what_it_is(page):
    assert pointing.selector_for_one(page, "//h1") == "h1.heading"


def test_every_way_of_pointing_names_the_same_element(page):
    number = int(Selector(pointing.numbered_html(page)).css(".bargain::attr(data-element)").get())
    places = [number, [0, 1, 1, 1], "/html/body/table/tbody/tr[2]/td[2]"]
    assert [pointing.element_at(page, place).text for place in places] == ["1.50"] * 3
    assert pointing.numbers_of(page, select(page.selector.root, ".bargain")) == [number]


def test_a_click_inside_a_row_picks_all_rows(page):
    assert pointing.selector_for_rows(page, "//tr[2]//a") == "tr.item"


def test_a_key_leaves_out_what_only_the_clicked_row_has(page):
    assert pointing.selector_for_key(page, "tr.item", "//tr[2]/td[2]") == "td.cost"


def test_a_click_inside_the_next_link(page):
    assert pointing.selector_for_next_page(page, "//b") == 'p.pages a:contains("Next")'


@pytest.mark.parametrize("place", [999, -1, [0, 9], "//nothing", "//[", "count(//a)"])
def test_a_click_on_nothing_is_refused(page, place):
    with pytest.raises(UserError):
        pointing.selector_for_one(page, place)


def test_a_key_outside_the_rows_is_refused(page):
    with pytest.raises(UserError, match="outside the rows"):
        pointing.selector_for_key(page, "tr.item", "//h1")


def element(inner):
    tags = st.sampled_from(["div", "span", "a", "li", "o:p"])
    names = st.sampled_from(["", 'class="x"', 'class="x y"', 'id="z"', 'class="md:w-1/2"', "aria-label='a\"b'"])
    return st.builds("<{0} {1}>{2}</{0}>".format, tags, names, st.lists(inner, max_size=3).map("".join))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.recursive(st.just("text"), element, max_leaves=12))
def test_the_selector_of_any_element_picks_it_alone(html):
    page = TaskPage(html, "https://shop.example/")
    for number, target in enumerate(page.selector.root.iter("*")):
        assert select(page.selector.root, pointing.selector_for_one(page, number)) == [target]
