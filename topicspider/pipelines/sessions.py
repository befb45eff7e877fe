"""Takes back the removal of a session id from an address that does not work without it."""

from topicspider.analysis.urls.sessions import as_written
from topicspider.engine.component import PagePipeline
from topicspider.items import FAILED, REDIRECT, PageItem
from topicspider.net.login.session_ids import with_session_ids
from topicspider.wording.reasons import Reason


class SessionIdPipeline(PagePipeline):
    def annotate(self, item: PageItem) -> None:
        given, lease, store = self.run.plan.given, item.visit.lease, self.run.store
        if item.verdict != FAILED or item.visit.failure or not lease or not lease.parent:
            return
        if given.username or given.logins or given.cookies:  # the id would be a credential, and addresses are stored
            return
        with self.run.handle_store_errors():
            parent = store.frontier.find(lease.parent)
            saved = store.pages.content(parent.id) if parent else None
            html = with_session_ids(saved.html, item.visit.secrets) if saved else ""
            if (address := as_written(item.url, html, lease.parent)) and "*" * 16 not in address:
                item.decide(REDIRECT, Reason("needs_parameter")).same_as = address
