"""The feature family: count substructures, then compare the counts."""
