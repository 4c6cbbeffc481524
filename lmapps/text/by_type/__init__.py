"""Slow work on tokens, done once for each distinct one."""
