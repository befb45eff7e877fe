"""Errors that are meant for the user's eyes."""


class UserError(Exception):
    """The job cannot be done, for a cause that the user can mend. The message names it in one line."""
