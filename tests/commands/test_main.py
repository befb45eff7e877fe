"""The `topicspider` command itself."""

import subprocess
import sys

import pytest

from tests.support import environment
from topicspider import __version__
from topicspider.__main__ import main
from topicspider.wording.terminal import command


@pytest.fixture
def call(monkeypatch, capsys):
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "topicspider.settings")

    def call(*words):
        monkeypatch.setattr(sys, "argv", ["topicspider", *words])
        main()
        return capsys.readouterr().out

    return call


@pytest.mark.parametrize("words", [[], ["-h"], ["help"]])
def test_the_help_names_the_command_that_works_everywhere(call, words):
    printed = call(*words)
    assert "topicspider crawl topic -a seeds=" in printed and "  search      Search a crawl's" in printed
    assert "scrapy " not in printed


@pytest.mark.parametrize("name", ["crawl", "runspider", "search", "parse", "genspider"])
def test_so_does_a_commands_help(call, capsys, name):
    with pytest.raises(SystemExit):
        call(name, "-h")
    assert f"  topicspider {name} " in capsys.readouterr().out


def test_the_version_is_ours(call):
    assert call("--version").startswith(f"topicspider {__version__} ")


def test_a_misspelt_command_gets_a_hint(call, capsys):
    with pytest.raises(SystemExit, match="2"):
        call("serach", "crawls/sky")
    assert "did you mean search?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("system", "wanted"), [("linux", r"'crawls\sky' 'a comet'"), ("win32", r'crawls\sky "a comet"')]
)
def test_a_suggested_command_is_quoted_for_the_systems_shell(monkeypatch, system, wanted):
    monkeypatch.setattr(sys, "platform", system)
    assert command("search", r"crawls\sky", "a comet").endswith(f" search {wanted}")


def test_redirected_output_is_utf_8_where_the_system_would_choose_a_code_page(tmp_path):
    (tmp_path / "page.html").write_text("<meta charset=utf-8><title>彗星</title><p>彗星有两条尾巴。</p>", "utf-8")
    words = [sys.executable, "-m", "topicspider", "extract", tmp_path / "page.html"]
    done = subprocess.run(words, env=environment({"PYTHONIOENCODING": "cp1252"}), capture_output=True, check=True)
    assert "彗星有两条尾巴" in done.stdout.decode("utf-8")
