"""Measures on time series."""
