"""Applications. Each is a plugin, and none imports another."""
