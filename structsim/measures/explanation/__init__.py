"""A weighted sum of similarities, taken apart by feature, by part and by change of a letter."""
