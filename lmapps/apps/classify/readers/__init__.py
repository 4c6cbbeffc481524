"""Read labelled texts from files. `datasets.examples` chooses the reader."""
