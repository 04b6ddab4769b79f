"""Measures on molecules."""
