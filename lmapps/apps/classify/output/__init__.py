"""Print what the commands find."""
