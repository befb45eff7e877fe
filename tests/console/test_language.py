import ast
import re
from pathlib import Path

from jinja2 import Environment, nodes

import topicspider.console
from topicspider.console.language import catalogue

FOLDER = Path(topicspider.console.__file__).parent


def texts_in_use():
    for file in sorted(FOLDER.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_":
                yield node.args[0].value
    for file in sorted(FOLDER.glob("templates/*.html")):
        for call in Environment().parse(file.read_text("utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "_":
                yield call.args[0].value


def placeholders(text):
    return set(re.findall(r"{(\w+)}", text))


def test_every_text_has_its_chinese_and_no_translation_is_left_over():
    assert set(texts_in_use()) == set(catalogue("zh"))


def test_translations_use_only_the_values_that_they_are_given():
    assert all(placeholders(chinese) == placeholders(english) for english, chinese in catalogue("zh").items())
    for name in ("en-engine", "zh-engine"):
        assert all(placeholders(wording) <= placeholders(english) for english, wording in catalogue(name).items())
