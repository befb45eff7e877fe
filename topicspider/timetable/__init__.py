"""Starts tasks when their `atuotime` says so, and keeps each run's outcome."""

from topicspider.timetable.plan import next_start
from topicspider.timetable.runs import folder_of, is_serving, past_runs, run_now

__all__ = ["folder_of", "is_serving", "next_start", "past_runs", "run_now"]
