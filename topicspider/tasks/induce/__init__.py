"""Writes rules from pages: a whole task from a list page, or one selector from a click."""

from topicspider.tasks.induce.suggest import suggest_task, with_database

__all__ = ["suggest_task", "with_database"]
