"""The recipe for lmapps/english. See README.md in this folder."""
