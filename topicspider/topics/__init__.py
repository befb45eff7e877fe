"""Work on a topic and its verdicts outside the crawl itself: examples, rescoring, explanations, new keywords."""
