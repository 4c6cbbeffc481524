"""Measure `lmapps filter`."""
