"""Takes a task's records from its pages."""
