"""What differs between two readings of a page, and when a page is likely to differ again."""
