"""The lexicon, the error model, and each word's candidates."""
