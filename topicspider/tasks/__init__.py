"""XML tasks: what to take from a site, and where to put it."""
