"""The one exception that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and is fit to show to a user."""
