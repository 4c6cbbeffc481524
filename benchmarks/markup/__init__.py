"""How well and how fast the prose of marked-up files is found."""
