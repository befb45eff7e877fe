from types import SimpleNamespace

from tests.filling import address, put
from tests.support import page
from topicspider.analysis.body.cropping import PLACE, Rule
from topicspider.analysis.extraction import extract
from topicspider.store.review import crops


def test_a_rule_reaches_a_page_that_is_stored_while_it_is_applied(store, monkeypatch):
    html = page("late", body='<p class="closing">Written by the ferryman, who has lived by the harbour for years.</p>')
    text = extract(html).text
    store.frontier.add_seeds([address("late"), "http://other.test/"])
    leases = {lease.url: lease for lease, _ in store.leases.take(2)}

    def commit(_):
        put(store, "late", text, html=html)
        store.leases.finish(leases.pop(address("late")))

    monkeypatch.setattr(crops, "time", SimpleNamespace(sleep=commit))
    store.crop_rules.add(address("late"), [Rule(PLACE, "p.closing", keeps=False)])
    crops.apply_pending_rules(store)
    [record] = store.pages.records()
    assert "Written by" in text and "Written by" not in record["text"]
