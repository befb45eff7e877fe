-- For a URL that a site's own spider asked for: the name of its callback, with cb_kwargs and meta, as JSON.
CREATE TABLE callbacks (url_id {key}, callback TEXT NOT NULL);
