"""Prose that lies among code: comments, docstrings and commit messages."""
