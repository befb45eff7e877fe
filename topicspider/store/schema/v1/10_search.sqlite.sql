CREATE VIRTUAL TABLE search USING fts5(title, text, tokenize = 'porter unicode61');
