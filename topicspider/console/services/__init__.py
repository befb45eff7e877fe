"""What the screens do, apart from HTTP."""
