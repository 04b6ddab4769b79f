"""Graph algorithms that the measures stand on, and that users can call themselves."""
