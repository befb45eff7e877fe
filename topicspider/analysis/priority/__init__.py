"""Decides which links to fetch first. `ranker.Ranker` is the way in; docs/focus.md explains the method."""
