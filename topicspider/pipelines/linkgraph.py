"""When a run ends, ranks the link graph and writes the link map. The commit stores each page's edges."""

from topicspider.engine.component import Component
from topicspider.errors import UserError
from topicspider.results.exports import export
from topicspider.results.graph import update_ranks

LINK_MAP = "linkmap.txt"


class LinkGraphPipeline(Component):
    def close_spider(self) -> None:
        if not self.spider.run_id:
            return
        store = self.spider.store
        try:
            update_ranks(store)
            if store.folder:
                export(store, store.folder / LINK_MAP)
        except UserError as error:
            self.spider.failure = self.spider.failure or str(error)
