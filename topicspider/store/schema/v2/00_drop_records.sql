-- 99_records.sql makes the view again.
DROP VIEW records;
