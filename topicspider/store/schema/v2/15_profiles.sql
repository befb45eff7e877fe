-- What a crawl with `about` judges a page by. `model` made its vector, and is '' if it has none.
CREATE TABLE profiles (url_id {key}, model TEXT NOT NULL, profile {bytes} NOT NULL);
