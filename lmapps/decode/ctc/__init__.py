"""Prefix beam search over a CTC model's frames (Hannun et al. 2014), with an n-gram model in it."""
