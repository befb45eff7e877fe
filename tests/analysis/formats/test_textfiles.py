import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from topicspider.analysis.formats.textfiles import read_text
from topicspider.errors import UserError


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=6))
@example(text="°C\n")
@example(text="€ 5")
@example(text="OTTO é")  # how a font's file begins
@example(text='<?xml version="1.0" encoding="GBK"?><a>彗星</a>')
@example(text="a\n" * 200_000 + "彗星")
def test_valid_utf_8_is_never_guessed_at(tmp_path_factory, text):
    (file := tmp_path_factory.getbasetemp() / "typed.txt").write_bytes(text.encode())
    assert read_text(file) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "gbk") for text in ("天文", "彗星", "机器学习,5\n", "http://sky.example/ # 首页\n", "望遠鏡,2\n")),
        *((text, "cp1252") for text in ("café", "Größe,3\n", "télescope,3\ncomète,2\n", "“comet”\n")),
        *((text, "cp1252") for text in ("Grüße\n", "förändra,2\n", "Übung\n", "São Paulo", "20 °C", "don’t", "µm\n")),
        *(("°C\n彗星\n", encoding) for encoding in ("utf-8-sig", "utf-16")),
    ],
)
def test_what_windows_editors_save(tmp_path, text, encoding):
    (file := tmp_path / "typed.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(file) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_a_byte_order_mark_that_survived_a_conversion_is_dropped(tmp_path, encoding):
    (file := tmp_path / "typed.txt").write_bytes("\ufeff机器学习,5".encode(encoding))
    assert read_text(file) == "机器学习,5"


@pytest.mark.parametrize("content", [b"PK\x03\x04\x14\0\0\0", b"\x81 \x8d \x90", "comet".encode("utf-16-le")])
def test_what_is_no_text_is_refused(tmp_path, content):
    (file := tmp_path / "typed.txt").write_bytes(content)
    with pytest.raises(UserError, match="save it as UTF-8"):
        read_text(file)


@pytest.mark.parametrize("addresses", [3, 30, 20_000])
@pytest.mark.parametrize(
    ("word", "encoding"), [("天文", "gbk"), ("机器学习", "gbk"), ("Größe", "cp1252"), ("中央主席一行两人", "utf-16")]
)
def test_one_word_among_many_addresses_is_read(tmp_path, addresses, word, encoding):
    text = "http://sky.example/comets\n" * addresses + f"http://sky.example/{word}\n"
    (file := tmp_path / "seeds.txt").write_bytes(text.encode(encoding))
    assert read_text(file) == text
