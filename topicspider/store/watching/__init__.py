"""What revisits find, and what they teach about the next ones."""
