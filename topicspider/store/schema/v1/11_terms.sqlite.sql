-- Both columns hold terms from analysis/terms.py, so the tokenizer only has to split at spaces.
CREATE VIRTUAL TABLE search USING fts5(title, body, tokenize = "ascii tokenchars '+#'");
