"""Markdown, its dialects, and the formats that hold it."""
