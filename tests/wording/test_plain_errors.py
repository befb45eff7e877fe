"""An error that can reach a screen of the console must be a Message, or it would stay English there."""

import ast
import re

from topicspider.analysis.embeddings.hub import unreachable
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.topics.topic import Topic
from topicspider.wording.catalogues import translate
from topicspider.wording.messages import and_joined
from topicspider.wording.update import PACKAGE

ERRORS = {"UserError", "StoreError", "HubError", "MissingFile", "EditConflict", "AlreadyRunning", "LoginNeeded"}
# These speak to someone at a terminal, or to the author of a spider's class.
TERMINAL_ONLY = (
    *(
        "api/",
        "commands/",
        "training/",
        "engine/cluster/",
        "console/server.py",
        "store/copying.py",
    ),
    *("results/mcp_server.py", "results/graph/coverage.py", "results/report/__init__.py", "results/exports/folders.py"),
)


def is_plain(node):
    if isinstance(node, ast.BinOp):
        return True
    if isinstance(node, ast.IfExp):
        return is_plain(node.body) or is_plain(node.orelse)
    return isinstance(node, ast.Constant | ast.JoinedStr)


def plain_errors():
    for file in sorted(PACKAGE.rglob("*.py")):
        name, source = file.relative_to(PACKAGE).as_posix(), file.read_text("utf-8")
        if not name.startswith(TERMINAL_ONLY) and any(f"{error}(" in source for error in ERRORS):
            for node in ast.walk(ast.parse(source)):
                is_error = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ERRORS
                if is_error and node.args and is_plain(node.args[0]):
                    yield file, node.args[0]


def test_errors_that_can_reach_a_screen_are_messages():
    assert not [f"{file.relative_to(PACKAGE)}:{words.lineno}" for file, words in plain_errors()]


def test_the_parts_of_a_message_are_translated_too():
    differences = Topic([Keyword("comet")], 1, {}).differences(Topic([], 2, {}))
    assert and_joined(differences) == "other keywords and another threshold"
    assert not re.search("[a-z]", translate(and_joined(differences), "zh"))
    assert not re.search("[a-z]", translate(unreachable("403"), "zh"))
