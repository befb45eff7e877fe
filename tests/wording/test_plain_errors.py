"""Words that can reach a screen of the console must be a Message, or they would stay English there."""

import ast
import errno
import os
import re

import pytest
from jinja2 import Environment, nodes

from topicspider.analysis.embeddings.hub import unreachable
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.errors import Refused, UserError
from topicspider.tasks.run.extensions import make_instance
from topicspider.tasks.spec.loader import load_tasks, parse_tasks
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.topics.topic import Topic
from topicspider.wording.catalogues import translate
from topicspider.wording.messages import Message, and_joined, words_of
from topicspider.wording.reasons import Reason, dump_reason, load_reason
from topicspider.wording.update import PACKAGE

# These write for a terminal, a log, an exported file or another program.
NOT_FOR_SCREENS = (
    *("api/", "commands/", "command.py", "training/", "engine/cluster/", "console/server.py", "store/copying.py"),
    *("results/mcp_server.py", "results/graph/", "results/report/__init__.py", "results/exports/folders.py"),
    *("results/exports/records.py", "results/exports/warc.py", "results/subscriptions/alerts.py"),
    *("analysis/embeddings/loading.py", "extensions/progress.py", "tasks/publishing/report.py", "wording/terminal.py"),
    *("extensions/summary.py", "__main__.py"),
    "analysis/about/description.py",  # texts for the language model
)
# So do the strings that start like these.
NEVER_SHOWN = (
    *("Not read:", "Left for the next run:", "Incomplete. URLs owed", "Task %s:", "{}; the rest waits", "topicspider/"),
    *("pages in other languages", "pages are judged by", "not fetched", "outside the main text", " # a keyword"),
    *("Getting {} has stalled", "(no title)", "-- \nSent by"),
)
TRANSLATING = {"Message", "N_", "_", "ngettext", "gettext"}
# No person at the console reads what these are given.
UNREAD = re.compile(r"logger\.|print$|(re|regex)\.|Postponed|DropItem|Loading|(Attribute|Index)Error")
# Two words in a row, and one of the small words of English. Lists of words, SQL, XPath and HTML are left out.
PROSE = re.compile(
    r"(?!(\w+ ){20,}\w+$)(?!.*(SELECT|WHERE|::|//\w+[\[/]|<\w+ \w+=|\|))(?=.*[a-z]{2} +[a-z{])"
    r".*(?<![\w-])([Tt]he|an?|is|are|was|has|[Nn]ot?|[Cc]annot|[Ii]ts?|may|must|needs?|of|only|too|for|with)(?![\w-])",
    re.DOTALL,
)


def plain_words(node):
    """Each string below `node` that reads as English, and that nothing translates."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call):
        if UNREAD.match(name := ast.unparse(node.func)):
            return
        if name in TRANSLATING:
            children = [one for one in children if not isinstance(one, ast.Constant)]
    if isinstance(node, ast.Constant | ast.JoinedStr):
        text = "".join(str(one.value) if isinstance(one, ast.Constant) else "{}" for one in children or [node])
        if PROSE.match(text) and not text.startswith(NEVER_SHOWN):
            yield text
        return
    for child in children:
        yield from plain_words(child)


@pytest.mark.parametrize(
    ("code", "is_plain"),
    [
        ('raise TypeError(f"it is not a class with {method}")', True),
        ('return "not on the web"', True),
        ('Message("cannot use {cause}", cause="it holds no certificate" if bad else None)', True),
        ('Message(f"cannot use {name}")', True),
        ('raise TypeError(Message("it is not a class"))', False),
        (f"WORDS = '{'an no of it ' * 6}end'", False),
        ('logger.warning("the host is resting")', False),
        ('db.value("SELECT a FROM b WHERE c IS NOT NULL")', False),
    ],
)
def test_plain_words_are_found_wherever_they_stand(code, is_plain):
    assert any(plain_words(ast.parse(code))) == is_plain


def test_words_that_can_reach_a_screen_are_messages():
    files = {file.relative_to(PACKAGE).as_posix(): file for file in PACKAGE.rglob("*.py")}
    trees = (
        (name, ast.parse(file.read_bytes())) for name, file in files.items() if not name.startswith(NOT_FOR_SCREENS)
    )
    found = [f"{name}: {text}" for name, tree in trees for text in plain_words(tree)]
    assert not found, "make each a Message or, if no screen can show it, list it above"


def test_templates_have_no_words_of_their_own():
    found = []
    for file in PACKAGE.glob("console/templates/*.html"):
        html = " ".join(one.data for one in Environment().parse(file.read_text("utf-8")).find_all(nodes.TemplateData))
        shown = [
            re.sub(r"<code>.*?</code>|<[^>]*>", " ", html),
            *re.findall(r'\b(?:title|alt|aria-label)="([^"]*)"', html),
        ]
        found += [f"{file.name}: {words}" for text in shown for words in re.findall(r"[A-Za-z]{2,} [a-z]{2,}", text)]
    assert not found


def english_in(words):
    return re.findall("[a-z]{3,}", translate(words_of(words), "zh"))


def test_the_parts_of_a_message_are_translated_too():
    differences = Topic([Keyword("comet")], 1, {}).differences(Topic([], 2, {}))
    assert and_joined(differences) == "other keywords and another threshold"
    assert not english_in(and_joined(differences)) and not english_in(unreachable("403"))
    trouble = Message("{name}: {cause}", name="/a", cause=Refused(Reason("timed_out")))
    assert not english_in(load_reason(dump_reason(Reason("browser_trouble", trouble=trouble))))


@pytest.mark.parametrize(
    "line", ["61 * * * *", "0 25 * * *", "0 0 32 * *", "0 0 1 13 *", "0 0 * * 8", "0 0 */31 2 1#5"]
)
def test_a_bad_cron_line_is_explained_in_chinese(line):
    with pytest.raises(ValueError) as caught:
        trigger_for(line)
    assert set(english_in(caught.value)) <= {"cron"}


@pytest.mark.parametrize("text", ["<task></id>", "<task>&</task>", "<task>", "<task/><task/>", "<task><![CDATA[", "x"])
def test_malformed_xml_is_explained_in_chinese(text):
    with pytest.raises(UserError) as caught:
        parse_tasks(text, "t")
    assert set(english_in(caught.value)) <= {"amp"}


def test_the_systems_words_and_a_wrong_class_are_explained_in_chinese():
    for number in errno.EACCES, errno.ENOSPC, errno.EROFS, errno.ENOENT:
        assert not english_in(OSError(number, os.strerror(number), "file"))
    for mistake in (lambda: load_tasks("/"), lambda: make_instance(Task("t"), "re.I", "f")):
        with pytest.raises(UserError) as caught:
            mistake()
        assert not english_in(caught.value)
