"""Task files: reading, checking and writing them."""
