"""Judges pages by a topic in the user's own words. `judge.Judge` is the way in; see docs/architecture.md."""
