import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.errors import UserError
from topicspider.tasks.spec.loader import choose_tasks, load_tasks, parse_tasks
from topicspider.tasks.spec.model import Filter, Key, Locator, Task
from topicspider.tasks.spec.writer import task_xml, tasks_xml

TASK = """<?xml version="1.0" encoding="UTF-8"?>
<Task><ID>Shop</ID><atuotime>-1</atuotime>
  <Filters>
    <filter><ID>F2</ID><time>1</time><in>f1.URL</in>
      <Keys><key><ID>title</ID><css>h1</css></key></Keys></filter>
    <filter><ID>f1</ID><in>https://example.org/list</in>
      <Keys><key><ID>url</ID><Start><![CDATA[<a href="]]></Start><End>"</End></key></Keys></filter>
  </Filters>
  <database><url>sqlite:///shop.db</url><userpassword>hunter2</userpassword>
    <sqls><sql>INSERT INTO goods VALUES (${f1.url}, ${F2.Title})</sql></sqls></database>
  <hashcode>${f1.url}</hashcode>
</Task>"""


def parse(text):
    return parse_tasks(text, "RDF.xml")[0]


def test_filters_form_a_tree_whatever_their_order_and_case():
    task = parse(TASK)
    assert [one.id for one in task.roots] == ["f1"]
    assert task.lineage("f2") == ["f1", "f2"]
    assert task.fetched_keys("f1") == {"url"}
    assert task.hashcode == ("f1.url",)
    assert "hunter2" not in repr(task)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("</Filters>", "</filter>", 8, "malformed XML: mismatched tag"),
        ("example.org/list", "example.org/?a=1&b=2", 6, "write & as &amp;"),
        ("<css>h1</css>", "<ccs>h1</ccs>", 5, "unknown tag <ccs>"),
        ("<css>h1</css>", "<css>h1[</css>", 5, "bad css selector"),
        ("<css>h1</css>", "<xpath>//h1[</xpath>", 5, "bad xpath selector"),
        ("<css>h1</css>", "<field>price</field>", 5, "unknown field 'price'"),
        ("<css>h1</css>", "<start>a</start>", 5, "<start> with <end>"),
        ("<css>h1</css>", "<start><b/></start><end>x</end>", 5, "CDATA"),
        ("<in>f1.URL", "<in>f9.url", 4, "there is no filter f9"),
        ("<in>f1.URL", "<in>f1.link", 4, "has no key link"),
        ("https://example.org/list", "f2.title", 4, "cycle: f2 -> f1 -> f2"),
        ("<in>f1.URL", "<in>f2.title", 4, "cycle: f2 -> f2"),
        ("https://example.org/list", "file:///srv/list.html", 6, "http://"),
        ("<time>1", "<time>one", 4, "whole number"),
        ("<ID>F2</ID>", '<ID lang="en">F2</ID>', 4, "unknown attribute lang"),
        ("${F2.Title}", "${f2.name}", 10, "unknown key f2.name"),
        ("${F2.Title})", "${f2.title}); DROP TABLE goods", 10, "an <sql> of its own"),
        ("<hashcode>${f1.url}", "<hashcode>f3.url", 11, "no filter f3"),
        ("<atuotime>-1", "<atuotime>often", 2, "not a schedule"),
        ("<Filters>", "<urlrules><deny>(</deny></urlrules><Filters>", 3, "bad regular expression"),
        ("<Task>", '<!DOCTYPE t [<!ENTITY a "b">]><Task>', 2, "entities are never expanded"),
        ("<Task><ID>Shop", '<!DOCTYPE t SYSTEM "t.dtd"><Task><ID>&a;', 2, "entities are never expanded"),
        ("<css>h1</css>", "<a>" * 30 + "</a>" * 30, 5, "nested"),
    ],
)
def test_a_fault_is_refused_with_file_line_and_cause(old, new, line, cause):
    with pytest.raises(UserError) as refusal:
        parse(TASK.replace(old, new))
    assert str(refusal.value).startswith(f"RDF.xml, line {line}: ")
    assert cause in str(refusal.value)


@pytest.mark.parametrize("marker", ["价", "标题：", "下一页", "作者："])
@pytest.mark.parametrize(
    ("encoding", "label"),
    [("gbk", "GBK"), ("gbk", "GB2312"), ("utf-8-sig", "GBK"), ("utf-16", "UTF-8")],
)
def test_files_as_windows_saves_them(tmp_path, encoding, label, marker):
    text = TASK.replace("<css>h1</css>", f"<start>{marker}</start><end>x</end>")
    (tmp_path / "RDF.xml").write_bytes(("\n" + text).replace("UTF-8", label).replace("\n", "\r\n").encode(encoding))
    assert load_tasks(tmp_path / "RDF.xml") == [parse(text)]


def test_layout_around_a_marker_is_not_part_of_it():
    task = parse(TASK.replace("<css>h1</css>", "<start>\n  <![CDATA[by ]]>\n</start><end> </end>"))
    assert task.filter("f2").keys[0].locator == Locator("by ", " ")


def test_several_tasks_in_a_file():
    tasks = [parse(TASK), parse(TASK.replace("Shop", "other"))]
    assert parse_tasks(tasks_xml(tasks), "RDF.xml") == tasks
    assert choose_tasks(tasks, "OTHER") == tasks[1:]
    with pytest.raises(UserError, match="holds shop, other"):
        choose_tasks(tasks, "third")


markers = st.text(st.sampled_from("ab<>&]\"' \n\t价"), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(markers, markers)
def test_what_is_written_reads_back(start, end):
    task = Task("t", (Filter("f", (Key("k", Locator(start, end)),), urls=("https://example.org/",)),))
    assert parse(task_xml(task)) == task


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, len(TASK)), st.integers(0, 40), st.text("<>/&${}.ab1 ", max_size=4))
def test_a_damaged_file_loads_or_is_refused(position, length, filling):
    try:
        assert parse(TASK[:position] + filling + TASK[position + length :]).id
    except UserError as error:
        assert str(error).startswith("RDF.xml, line ")


@pytest.mark.parametrize("count", ["", "-1", "0", "1"])
def test_a_page_element_that_was_left_blank_means_no_paging(count):
    blank = f"<ID>f1</ID><page><count>{count}</count><Start><![CDATA[]]></Start><End/></page>"
    assert parse(TASK.replace("<ID>f1</ID>", blank)) == parse(TASK)
