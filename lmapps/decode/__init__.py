"""Search through alternatives for the best of log P(observed | text) + weight * log P(text)."""
