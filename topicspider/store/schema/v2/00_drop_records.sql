-- The last file of this folder makes the view again.
DROP VIEW records;
