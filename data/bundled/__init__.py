"""The parts of `lmapps evaluate`'s bundled example: books, speech, and the text to avoid."""
