-- Pages that were nearly empty but had scripts, with a hash of the conditions under which a browser has tried them.
CREATE TABLE shells (url_id {key}, tried_under TEXT NOT NULL);
