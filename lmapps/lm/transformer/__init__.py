"""Pretrained causal transformers, which score whole texts. They need an optional extra."""
