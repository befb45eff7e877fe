-- Kept pages that feeds and late pipelines get only when a run ends. After a crash, the next run sends them.
CREATE TABLE held_back (url_id {key});
