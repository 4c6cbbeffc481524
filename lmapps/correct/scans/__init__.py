"""The profile for text that was read from a page."""
