"""Decides which links to fetch first. `ranker.Ranker` is the way in; docs/architecture.md explains the method."""
