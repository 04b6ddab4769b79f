"""Measures on sets."""
