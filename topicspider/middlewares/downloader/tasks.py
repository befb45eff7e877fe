"""Fetches a URL as what the tasks that wait for it need: a page, its source, or a file."""

from dataclasses import replace

from scrapy import Request

from topicspider.engine.component import Component
from topicspider.items import LeaseKind
from topicspider.net.fetch_state import state_of
from topicspider.tasks.run.reading import wants_conversion


class TaskRequests(Component):
    def process_request(self, request: Request) -> None:
        state = state_of(request)
        if not state.lease:
            return
        tasks = {task.id: task for task in getattr(self.crawler.spider, "tasks", ())}
        inputs = self.run.store.tasks.inputs.pending_at(state.lease.url, list(tasks))
        if any(one.is_file for one in inputs):
            state.lease = replace(state.lease, kind=LeaseKind.FILE)
            request.meta["download_maxsize"] = self.settings.getint("TOPIC_FILE_MAXSIZE")
            request.meta["download_timeout"] = self.settings.getfloat("TOPIC_FILE_TIMEOUT")
            request.headers["Accept"] = "*/*"
        elif not all(wants_conversion(tasks[one.task], one) for one in inputs):
            state.lease = replace(state.lease, kind=LeaseKind.SOURCE)
