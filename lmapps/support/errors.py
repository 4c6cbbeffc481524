"""The one exception that lmapps raises on purpose."""


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the remedy."""
