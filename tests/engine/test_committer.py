import asyncio

import pytest

from tests.support import page
from topicspider.engine.committer import batch_done


@pytest.mark.parametrize("fault", ["decider", "write"])
def test_pages_share_a_commit_and_one_that_fails_takes_no_other_with_it(bench, out, fault):
    one, batches = bench(out=out), []

    def decide(item, outcome):
        if not item.url.endswith("/2"):
            return outcome
        return 1 / 0 if fault == "decider" else outcome.with_write(lambda store, receipt: 1 / 0)

    def note():
        batches.append(True)

    async def commit_all():
        return await asyncio.gather(*map(one.run.commit_with_others, items), return_exceptions=True)

    one.run.deciders.append(decide)
    one.crawler.signals.connect(note, batch_done)
    for number in range(4):
        one.store.frontier.queue(f"http://site.test/{number}", 9)
    requests = [one.scheduler.next_request() for _ in range(4)]
    items = [one.spider.read(one.respond(request, page(request.url))) for request in requests]
    errors = asyncio.run(commit_all())
    assert [type(error) is ZeroDivisionError for error in errors] == [False, False, True, False]
    assert [one.run.budget.holds(item.visit.lease) for item in items] == [False, False, True, False]
    assert (one.store.pages.counts(), len(batches)) == ({"kept": 3}, 1)
