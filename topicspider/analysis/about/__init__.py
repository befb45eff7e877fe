"""Judges pages by a topic in the user's own words. `judge.Judge` is the way in; docs/about.md explains the method."""
