"""The measures: two families, their combinations, and one folder for each kind of data."""
