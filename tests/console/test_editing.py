"""An edit and a crop compose, and a page keeps its structure through both."""

import pytest

from tests.console.test_review import crop, edit_form
from tests.filling import edit, put
from topicspider.analysis.extraction import extract_document
from topicspider.analysis.html.document import Document
from topicspider.store.pages.formatting import page_markdown
from topicspider.store.review.crops import follow_own_crop

ARTICLE = """<title>{0}</title><article><h1>The {0}</h1>
<p>The {0} has a tial of dust, which we watched all night and drew in the morning with great care.</p>
<h2>Finding it</h2><p>Run this program on a clear evening, and point the telescope where it tells you to:</p>
<pre>aim("{0}")\n\nwait(2 * 3)</pre><ul><li>Dress warmly for the night.</li><li>Bring a red lamp with you.</li></ul>
<p class='plug'>Readers who enjoy such storeis of the {0} can have our weekly letter sent to their homes.</p>
<p>Next year the {0} will be too faint to see, so that this winter is the time to go out.</p>{1}</article>"""


def article(store, name, more=""):
    html = ARTICLE.format(name, more)
    return put(store, name, extract_document(Document(html, "http://example.org/")).text, html=html, matched=["dust"])


def correct(reviewer, url_id, wrong, right):
    form = edit_form(reviewer, url_id)
    return reviewer.post(f"pages/{url_id}/edit", form | {"field.text": form["field.text"][0].replace(wrong, right)})


def text(store, url_id):
    return store.pages.record(url_id)["text"]


def markdown(store, url_id):
    return page_markdown(store, url_id, text(store, url_id))


def test_a_corrected_word_changes_nothing_else_and_the_structure_is_shown(reviewer, store):
    comet = article(store, "comet")
    before = text(store, comet), markdown(store, comet)
    assert "## Finding it" in edit_form(reviewer, comet)["field.text"][0]
    screen = correct(reviewer, comet, "tial", "tail <script>")
    assert (text(store, comet), markdown(store, comet)) == tuple(one.replace("tial", "tail <script>") for one in before)
    assert screen.texts(".reading h3") == ["Finding it"] and len(screen.texts(".reading li")) == 2
    assert screen.texts(".reading pre") == ['aim("comet") wait(2 * 3)'] and screen.texts(".reading mark") == ["dust"]
    assert "tail <script>" in screen.texts(".reading p")[0] and not screen.css(".reading script")


def test_rules_crops_and_new_fetches_reach_a_corrected_page(reviewer, store):
    comet, nova = article(store, "comet"), article(store, "nova")
    correct(reviewer, comet, "tial", "tail")
    correct(reviewer, comet, "storeis", "stories")
    whole, stale = text(store, comet), edit_form(reviewer, comet)
    crop(reviewer, nova, "weekly letter", for_site=1)
    assert "weekly letter" not in text(store, comet) + markdown(store, comet) and "tail" in text(store, comet)
    refused = reviewer.post(f"pages/{comet}/edit", stale | {"field.text": stale["field.text"][0] + "!"})
    assert "has changed" in refused.problem and "weekly letter" not in text(store, comet)
    reviewer.post("crop-rules/1/withdraw")
    assert text(store, comet) == whole

    crop(reviewer, comet, "red lamp")
    correct(reviewer, comet, "Finding it", "Finding her")
    article(store, "comet", "<p>We have since heard from a reader in the south, who saw it with the naked eye.</p>")
    with store.db.transaction():
        follow_own_crop(store, comet)
    now = markdown(store, comet)
    assert "red lamp" not in now and all(words in now for words in ("## Finding her", "tail", "naked eye", "```"))
    reviewer.post(f"pages/{comet}/undo", version=4)
    assert "## Finding it" in markdown(store, comet) and "naked eye" in text(store, comet)


def test_an_edit_stored_as_plain_text_keeps_its_structure_and_follows_rules(reviewer, store):
    comet, nova = article(store, "comet"), article(store, "nova")
    whole = text(store, comet).replace("tial", "tail")
    edit(store, comet, text=whole)
    assert "## Finding it" in markdown(store, comet)
    crop(reviewer, nova, "weekly letter", for_site=1)
    assert "weekly letter" not in text(store, comet) and "tail" in text(store, comet)
    reviewer.post("crop-rules/1/withdraw")
    assert text(store, comet) == whole


def test_a_stale_withdraw_leaves_a_later_rule_alone(reviewer, store):
    comet = article(store, "comet")
    crop(reviewer, comet, "weekly letter", for_site=1)
    address = reviewer.get(f"pages/{comet}/crop").css("aside form::attr(action)").get()
    reviewer.post(address)
    crop(reviewer, comet, "red lamp", for_site=1)
    assert "withdrawn already" in reviewer.post(address).problem and "red lamp" not in text(store, comet)


def test_saving_nothing_is_no_success(reviewer, store):
    comet = article(store, "comet")
    form = reviewer.get(f"pages/{comet}/crop").fields("#crop")
    assert "No rule was saved" in reviewer.post(f"pages/{comet}/crop", form, for_site=1).problem
    for screen in (reviewer.post(f"pages/{comet}/crop", form), correct(reviewer, comet, "", "")):
        assert screen.texts("#notices .warning") == ["Nothing was changed."] and not screen.css("#notices .good")


def fetch_again(store, name, html):
    url_id = put(store, name, extract_document(Document(html, "http://example.org/")).text, html=html)
    with store.db.transaction():
        follow_own_crop(store, url_id)
    return url_id


def test_a_correction_follows_a_paragraph_that_the_site_moves(reviewer, store):
    comet = article(store, "comet")
    correct(reviewer, comet, "tial", "tail")
    lines = ARTICLE.format("comet", "{}").split("\n")
    fetch_again(store, "comet", "\n".join([lines[0], *lines[2:]]).format(lines[1]))
    assert "tail" in text(store, comet).split("\n\n")[-1] and "tial" not in text(store, comet)


def test_a_paragraph_that_a_person_moved_stays_there_until_it_is_cropped(reviewer, store):
    comet = article(store, "comet")
    *others, plug, last = markdown(store, comet).split("\n\n")
    correct(reviewer, comet, edit_form(reviewer, comet)["field.text"][0], "\n\n".join([plug, *others, last]))
    crop(reviewer, comet, "red lamp")
    assert text(store, comet).startswith("Readers") and text(store, comet).count("weekly letter") == 1
    crop(reviewer, comet, "weekly letter")
    assert "weekly letter" not in text(store, comet)


def test_a_cropped_correction_comes_back_after_a_later_edit(reviewer, store):
    comet, nova = article(store, "comet"), article(store, "nova")
    correct(reviewer, comet, "storeis", "stories")
    whole = markdown(store, comet)
    crop(reviewer, nova, "weekly letter", for_site=1)
    correct(reviewer, comet, "tial", "tail")
    correct(reviewer, comet, "warmly", "well")
    crop(reviewer, nova, "too faint", for_site=1)
    reviewer.post("crop-rules/2/withdraw")
    reviewer.post("crop-rules/1/withdraw")
    assert markdown(store, comet) == whole.replace("tial", "tail").replace("warmly", "well")


def nights(*days):
    lines = (f"<p>On {day} the comet stood low in the west, and we watched it until the mist rose.</p>" for day in days)
    return ARTICLE.format("comet", "".join(lines))


def test_a_corrected_paragraph_that_the_site_drops_stays_beside_others_like_it(reviewer, store):
    comet = fetch_again(store, "comet", nights("Monday", "Tuesday"))
    correct(reviewer, comet, "Monday", "Sunday")
    fetch_again(store, "comet", nights("Tuesday"))
    assert "Sunday" in text(store, comet) and "Tuesday" in text(store, comet)


def test_a_correction_belongs_to_its_own_paragraph_and_not_to_a_deleted_one_like_it(reviewer, store):
    comet = fetch_again(store, "comet", nights("Monday", "Tuesday"))
    monday = text(store, comet).split("\n\n")[-2]
    correct(reviewer, comet, f"{monday}\r\n\r\nOn Tuesday", "On Tuesday night")
    crop(reviewer, comet, "Monday")
    assert "Tuesday night" in text(store, comet)
    crop(reviewer, comet, "Tuesday")
    assert "Tuesday" not in text(store, comet)


PLUG = "Readers who enjoy such storeis of the comet can have our weekly letter sent to their homes."
LAST = "Next year the comet will be too faint to see, so that this winter is the time to go out."


@pytest.mark.parametrize(
    "written",
    [
        PLUG.replace(" can have ", "\r\n\r\ncan have "),
        "Readers who enjoy\r\n\r\n- stories of the comet\r\n- can have our weekly letter\r\n\r\nsent to their homes!",
        "Get our weekly letter.",
    ],
)
def test_a_split_or_shortened_paragraph_follows_rules(reviewer, store, written):
    comet, nova = article(store, "comet"), article(store, "nova")
    correct(reviewer, comet, PLUG, written)
    whole = markdown(store, comet)
    screen = crop(reviewer, nova, "weekly letter", for_site=1)
    assert "whole site" in screen.texts("#notices .good")[0] and not screen.css("#notices .warning")
    assert markdown(store, comet) == markdown(store, nova).replace("nova", "comet")
    correct(reviewer, comet, "tial", "tail")
    reviewer.post("crop-rules/1/withdraw")
    assert markdown(store, comet) == whole.replace("tial", "tail")


@pytest.mark.parametrize(
    ("was", "written", "stays"),
    [
        (PLUG, "Our editor saw the comet too, from her roof.", "from her roof"),
        (f"{PLUG}\r\n\r\n{LAST}", f"{PLUG} {LAST}", "too faint"),
        (f"{PLUG}\r\n\r\n{LAST}", f"{PLUG} Next year the comet will be too faint to see, so that", "too faint"),
        (" can have ", "\r\n\r\nSays who?\r\n\r\ncan have ", "Says who?"),
    ],
)
def test_a_rule_names_the_pages_that_keep_words_of_their_own_in_its_place(reviewer, store, was, written, stays):
    comet, nova = article(store, "comet"), article(store, "nova")
    correct(reviewer, comet, was, written)
    screen = crop(reviewer, nova, "weekly letter", for_site=1)
    assert stays in text(store, comet) and "whole site" not in screen.texts("#notices .good")[0]
    assert screen.texts("#notices .warning")[0].endswith("until you edit it: comet")
    reviewer.post("crop-rules/1/withdraw")
    assert "written anew stays" in crop(reviewer, comet, "weekly letter").texts("#notices .warning")[0]


def test_a_note_beside_a_cropped_paragraph_stays_without_a_warning(reviewer, store):
    comet = article(store, "comet")
    correct(reviewer, comet, PLUG, f"{PLUG}\r\n\r\nOur editor saw the comet too.")
    assert not crop(reviewer, comet, "weekly letter", for_site=1).css("#notices .warning")
    assert "Our editor" in text(store, comet) and "weekly letter" not in text(store, comet)


def test_review_shows_a_page_with_its_structure(reviewer, store):
    article(store, "comet")
    screen = reviewer.get("review")
    assert screen.texts(".reading h3") == ["Finding it"] and screen.texts(".reading mark") == ["dust"]
