import os
import subprocess
import sys
import zipfile
from io import BytesIO
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from flask import Flask

from topicspider.console.language import ngettext, said
from topicspider.errors import UserError
from topicspider.wording.catalogues import translate
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason
from topicspider.wording.update import PACKAGE, messages_in_use, updated

FILES = sorted(PACKAGE.glob("wording/locale/*.po"))


def placeholders(text):
    return {field[1:] for field in Formatter().parse(text) if field[1] is not None}


def test_the_catalogues_have_the_messages_of_the_source():
    in_use = messages_in_use()
    stale = [file.name for file in FILES if updated(file, in_use) != file.read_bytes()]
    assert not stale, "run python -m topicspider.wording.update, and fill in the Chinese"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_message_is_translated_with_its_own_placeholders(file):
    """A comment such as "# Leaves out: place, name" lets a translation do without some."""
    for entry in filter(lambda entry: entry.id, read_po(BytesIO(file.read_bytes()))):
        english, forms = (entry.id[1], entry.string) if entry.pluralizable else (entry.id, [entry.string])
        left_out = "".join(entry.user_comments).partition("Leaves out: ")[2].split(", ")
        wanted = {field for field in placeholders(english) if field[0] not in left_out}
        assert all(form and placeholders(form) == wanted for form in forms), english


@pytest.mark.parametrize(
    ("language", "pages", "refusal"),
    [
        ("en", ["1 page", "2,000 pages"], "Cannot study {x}: 10.0.0.1 is a private address that you did not name."),
        ("zh", ["1 个网页", "2,000 个网页"], "无法分析 {x}：10.0.0.1 是内网地址，而你没有指定它。"),
    ],
)
def test_the_console_counts_and_explains_in_the_readers_language(language, pages, refusal):
    error = UserError(
        Message("cannot study {url}: {cause}", url="{x}", cause=Reason("private_address", address="10.0.0.1"))
    )
    with Flask(__name__).test_request_context(headers={"Accept-Language": language}):
        assert [ngettext("{n} page", "{n} pages", n=n) for n in (1, 2000)] == pages
        assert said(error) == refusal


def test_words_that_only_look_like_a_message_are_not_translated():
    assert translate(Reason("timed_out"), "zh-CN") == "连接超时。"
    assert translate(Reason("other", text="timed out"), "zh") == translate("timed out", "zh") == "timed out"


def test_the_catalogues_are_read_from_a_zipped_egg(tmp_path):
    with zipfile.ZipFile(egg := tmp_path / "project.egg", "w") as archive:
        for file in [PACKAGE / "__init__.py", *PACKAGE.glob("wording/*.py"), *FILES]:
            archive.write(file, file.relative_to(PACKAGE.parent))
    code = "from topicspider.wording import catalogues as c; print(ascii(c.gettext('kept', 'zh')), c.__file__)"
    environment = os.environ | {"PYTHONPATH": str(egg)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert printed.startswith(f"{'已保留'!a} {egg}")
