"""Weigh candidates in context, and estimate how likely each is to be right."""
