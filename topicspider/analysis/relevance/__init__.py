"""How well a page fits a topic."""
