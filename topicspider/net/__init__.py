"""Talking to other machines: HTTP, logins and the browser."""
