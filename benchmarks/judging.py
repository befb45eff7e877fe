"""CPU time to judge a page by `about` as it arrives: its profile, its verdict and its share of the judge's learning.

Usage: python -m benchmarks.judging DATA [PAGES]   (a folder with Wikispeedia's articles as *.jsonl.xz; default 200)
"""

import sys
import time
from itertools import islice
from pathlib import Path

from threadpoolctl import threadpool_limits

from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.embeddings import models
from topicspider.analysis.html.document import Document
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.topics.judging import Judging
from topicspider.topics.topic import Topic
from topicspider.training.corpus import read_shards


def main(folder: Path, count: int) -> None:
    threadpool_limits(1, "blas")
    documents = (Document(record["html"]) for record in islice(read_shards(folder), count))
    pages = [(document.title, find_body(document).text) for document in documents]
    for model in (None, models.ENGLISH, models.MULTILINGUAL):
        judging = Judging(Topic([], DEFAULT_THRESHOLD, {}, "history"), models.load_model(model) if model else None)
        started = time.process_time()
        for url_id, (title, text) in enumerate(pages, 1):
            judging.judge_new(url_id, judging.profile_of(title, text, "en"))
        print(f"{model or 'words alone'}: {1000 * (time.process_time() - started) / count:.0f} ms a page", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200) if sys.argv[1:] else sys.exit(__doc__)
