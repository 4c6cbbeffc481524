"""Language models: count, smooth, store and score."""
