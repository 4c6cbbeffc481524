"""Judge models by perplexity and by task accuracy, side by side."""
