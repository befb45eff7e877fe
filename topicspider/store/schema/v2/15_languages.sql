-- Every search asks which languages the pages have.
CREATE INDEX search_facts_by_language ON search_facts (language);
