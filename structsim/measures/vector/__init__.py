"""Measures on vectors."""
