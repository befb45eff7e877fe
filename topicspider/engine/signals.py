"""Signals that topicspider's components send."""

# A fetch has been dealt with. Arguments: `item`, and `is_stored`, which is false if its lease had lapsed.
page_done = object()
