"""Signing in: accounts, their sessions, and cookies from a browser."""
