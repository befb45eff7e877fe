"""Words, terms and queries, in any language."""
