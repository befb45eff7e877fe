"""The spiders: `topic`, `task`, and examples for single sites."""
