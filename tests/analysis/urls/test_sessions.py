import pytest

from topicspider.analysis.html.document import Document

ONE, OTHER = "0a" * 16, "1b" * 16


@pytest.mark.parametrize(
    ("hrefs", "is_stripped"),
    [
        ([f"/a?sid={ONE}", f"/b?id=2&sid={ONE}", "/help", "http://other.org/", "http://other.org/x"], True),
        ([f"/story?sid={ONE}", f"/story?sid={OTHER}"], False),
        ([f"/story?sid={ONE}"], False),
        ([f"/print?sid={ONE}", f"/mail?sid={ONE}", "/a", "/b"], False),
    ],
)
def test_a_parameter_is_a_session_id_only_if_it_is_the_same_on_most_links(hrefs, is_stripped):
    document = Document("".join(f'<a href="{href}">x</a>' for href in hrefs), "http://example.org/")
    assert any("sid" in link.url for link in document.links) != is_stripped
