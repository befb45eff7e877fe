import pytest

from topicspider.tasks.run.page import TaskPage

SITE = "https://example.org"


def links(hrefs):
    page = TaskPage("".join(f'<a href="{href.replace("&", "&amp;")}">Topic</a>' for href in hrefs), f"{SITE}/list")
    return [page.link(href).removeprefix(SITE) for href in hrefs]


@pytest.mark.parametrize("visit", "ab")
def test_links_are_the_same_on_every_visit_as_they_were_in_the_first_release(visit):
    assert links([f"/topic?t={n}&sid={visit * 32}#p1" for n in range(3)]) == [f"/topic?t={n}#p1" for n in range(3)]


def test_an_id_that_names_a_story_stays():
    stories = [f"/story.php?sid={letter * 32}" for letter in "abc"]
    assert links(stories) == stories
