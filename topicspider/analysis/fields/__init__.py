"""A page's title, author, date, source, language and images. What the page does not say is None."""
