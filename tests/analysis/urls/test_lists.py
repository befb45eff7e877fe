import codecs
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import page, scrapy
from topicspider.analysis.urls import lists as library
from topicspider.analysis.urls.seeds import typed_url
from topicspider.errors import UserError

A, B, C = (f"https://sky.example/{name}" for name in "abc")


def test_duplicates_are_filtered_however_they_are_spelled(tmp_path):
    assert library.add_urls("sky", [A, "HTTPS://SKY.example/a#top", "sky.example/b"], tmp_path) == [A, B]
    assert library.add_urls("Sky.txt", [f"{B}?utm_source=mail", C], tmp_path) == [C]
    assert library.read_list("sky", tmp_path) == [A, B, C]
    assert library.list_names(tmp_path) == ["sky"]


def test_a_list_edited_by_hand_keeps_its_notes(tmp_path):
    (tmp_path / "lists").mkdir()
    path = tmp_path / "lists/天文.txt"
    path.write_bytes(codecs.BOM_UTF16_LE + f"# 彗星\r\n{A}\tthe best\r\n{B} # old".encode("utf-16-le"))
    library.add_urls("天文", [A, C], tmp_path)
    assert library.remove_urls("天文", [B, "https://other.example/"], tmp_path) == [B]
    assert path.read_text("utf-8") == f"# 彗星\n{A}\tthe best\n{C}\n"


def test_an_emptied_list_can_be_filled_again(tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/sky.txt").write_text(f"url,title\n{A},First\n")
    library.remove_urls("sky", [A], tmp_path)
    assert library.read_list("sky", tmp_path) == []
    assert library.add_urls("sky", [A], tmp_path) == [A]


def test_one_bad_address_changes_nothing(tmp_path):
    library.add_urls("sky", [A], tmp_path)
    with pytest.raises(UserError, match="mailto"):
        library.add_urls("sky", [B, "mailto:ada@sky.example"], tmp_path)
    assert library.read_list("sky", tmp_path) == [A]


def test_additions_at_one_moment_are_all_kept(tmp_path):
    urls = [f"{A}{n}" for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda url: library.add_urls("sky", [url], tmp_path), urls))
    assert sorted(library.read_list("sky", tmp_path)) == sorted(urls)


@pytest.mark.parametrize("name", ["", "../up", "a/b", "/tmp/x", ".hidden", "a\\b", "x" * 81])
def test_a_name_stays_inside_the_library(name):
    with pytest.raises(UserError, match="cannot name a list"):
        library.list_path(name)


@given(path=st.text("ab,;/?=&.|'\" #%中", max_size=12))
def test_any_address_reads_back_as_it_was_saved(tmp_path_factory, path):
    folder = tmp_path_factory.mktemp("library")
    url = f"https://sky.example/{path}x"
    assert library.add_urls("sky", [url], folder) == library.read_list("sky", folder) == [typed_url(url)]


def test_a_list_made_by_the_command_seeds_a_crawl(site):
    site.pages = {"/a": page("a"), "/b": page("b"), "/c": page("c")}
    (site.folder / "more.csv").write_text(f"title;url\nA;{site.url('/a')}\nB;{site.url('/b')}\n")
    added = scrapy("urls", "add", "sky", site.url("/a"), site.url("/c"), "more.csv", cwd=site.folder)
    assert "Added 3" in added.stdout
    assert "Removed 1" in scrapy("urls", "remove", "sky", site.url("/c"), cwd=site.folder).stdout
    assert scrapy("urls", cwd=site.folder).stdout.split() == ["2", "sky"]
    assert site.crawl(seeds="list:sky").has("a", "b") and sorted(site.paths()) == ["/a", "/b"]
    missing = scrapy("urls", "show", "sea", cwd=site.folder)
    assert missing.returncode == 1 and "the lists are sky" in missing.stderr


def test_a_task_written_from_a_list_follows_the_list(site):
    site.pages = {name: page(name, title=f"The harbour {name}") for name in ("/a", "/b")}
    library.add_urls("sky", [site.url("/a")], site.folder)
    (site.folder / "words.txt").write_text("harbour\n")
    scrapy("urls", "task", "sky", "tasks/sky.xml", "--keywords", "words.txt", cwd=site.folder)
    library.add_urls("sky", [site.url("/b")], site.folder)
    assert site.crawl(spider="task", file="tasks/sky.xml").has("/a", "/b")
