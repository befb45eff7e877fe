from topicspider.topics.discovery.queries import as_typed


def test_a_short_description_is_asked_as_it_was_typed_but_never_as_operators():
    assert as_typed("replication and failover", ["-oracle"]) == ["replication and failover -oracle"]
    assert as_typed("site:x.org -comets", []) == ['"site:x.org" "-comets"']
    assert as_typed("word " * 30, []) == as_typed("", []) == []
