"""Where seeds come from, besides the user's own typing: search engines, earlier crawls and saved lists."""
