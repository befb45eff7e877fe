"""When a run ends, ranks the link graph and writes the link map. The commit stores each page's edges."""

from topicspider.engine.component import Component
from topicspider.errors import UserError
from topicspider.results.exports import export
from topicspider.results.graph import update_ranks

LINK_MAP = "linkmap.txt"


class LinkGraphPipeline(Component):
    is_in_trials = False

    def close_spider(self) -> None:
        if not self.run.id:
            return
        store = self.run.store
        try:
            update_ranks(store)
            if store.folder:
                export(store, store.folder / LINK_MAP)
        except UserError as error:
            self.run.note_failure(error)
