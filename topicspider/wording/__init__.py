"""What people read: reasons, messages and their translations."""
