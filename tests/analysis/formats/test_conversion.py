import pytest

from topicspider.analysis.formats.conversion import to_html
from topicspider.analysis.html.document import Unreadable


def test_html_is_decoded_and_text_stays_text():
    assert to_html("<p>é</p>".encode("cp1252"), "text/html; charset=latin1") == ("<p>é</p>", "cp1252")
    assert "<p>彗星 &lt;b&gt;</p>" in to_html("彗星 <b>".encode("gbk"), "text/plain; charset=gbk").text


@pytest.mark.parametrize(
    ("label", "code"), [("text/html", "mislabelled"), ("image/png; q=1", "other_type"), ("", "no_content_type")]
)
def test_anything_else_is_refused_with_its_cause(label, code):
    with pytest.raises(Unreadable) as raised:
        to_html(b"\x89PNG\r\n", label)
    assert raised.value.args[0].code == code
