-- Without statistics SQLite takes any indexed value to stand in ten rows, and would rather read every kept page
-- than look up a list of ids. Fixed figures keep its plans the same however a crawl grows.
ANALYZE sqlite_master;
INSERT INTO sqlite_stat1 VALUES
    ('pages', 'pages_by_score', '1000000 10000 10'),
    ('pages', 'pages_with_keywords', '1000000 10000 10 1 1'),
    ('search_facts', 'search_facts_by_language', '1000000 10000'),
    ('task_records', 'task_records_by_state', '1000000 10000 1');
ANALYZE sqlite_master;
