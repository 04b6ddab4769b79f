"""Readers, matrix writers, and measures written as text."""
