import pytest

from topicspider.analysis.urls.seeds import read_seeds
from topicspider.errors import UserError

BOTH = ["https://example.org/a", "https://example.net/"]


@pytest.mark.parametrize(
    "typed",
    [
        "https://example.org/a,https://example.net/",
        " example.org/a , example.net ",
        "example.org/a,example.net,",
        "https://example.org/a，https://EXAMPLE.net",
        "https://example.org/a https://example.net https://example.org/a#again",
    ],
)
def test_typed_lists(typed):
    assert read_seeds(typed) == BOTH


@pytest.mark.parametrize("url", ["https://example.org/map?at=1.5,2.5", "https://example.org/0,1518,news.html"])
def test_a_comma_inside_an_address_stays(url, tmp_path):
    (tmp_path / "seeds.txt").write_text(url)
    assert read_seeds(url) == read_seeds(str(tmp_path / "seeds.txt")) == [url]


def test_local_servers_get_http():
    assert read_seeds("localhost:8000/x, 127.0.0.1") == ["http://localhost:8000/x", "http://127.0.0.1/"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "text",
    [
        "# 网址\r\nhttps://example.org/a\r\n\r\nexample.net  # the other\r\n",
        "My sources\n\nName;URL\nFirst;https://example.org/a\nSecond;https://example.net/\n;\n",
        '"url","note"\n"https://example.org/a","one, two"\n"https://example.net/",""\n',
        "url,saved as\nhttps://example.org/a,a.html\nhttps://example.net/,2020/01/02\n",
        "https://example.org/a,<b>First</b>\nhttps://example.net/,0.5\n",
        'url,note\nhttps://example.org/a,"two\nlines"\nhttps://example.net/,\n',
        "url,note\nhttps://example.org/a,good\nhttps://example.net/,\n",
        "https://example.org/a\t1\nhttps://example.net/\t2",
    ],
)
def test_files_as_people_save_them(text, encoding, tmp_path):
    (tmp_path / "seeds.csv").write_bytes(text.encode(encoding))
    assert read_seeds(str(tmp_path / "seeds.csv")) == BOTH


def test_a_bad_row_is_named(tmp_path):
    (tmp_path / "seeds.txt").write_text("https://example.org/\nnot an address\n")
    with pytest.raises(UserError, match="line 2"):
        read_seeds(str(tmp_path / "seeds.txt"))


@pytest.mark.parametrize("typed", ["missing.txt", "./missing", "ftp://example.org/", "http://[x", "", "pages"])
def test_bad_seeds_are_refused(typed):
    with pytest.raises(UserError):
        read_seeds(typed)


def test_a_password_in_a_seed_is_refused_unprinted():
    with pytest.raises(UserError) as refusal:
        read_seeds("https://name:secret@example.org/")
    assert "secret" not in str(refusal.value)
