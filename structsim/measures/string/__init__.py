"""Measures on strings."""
