"""What people have changed."""
