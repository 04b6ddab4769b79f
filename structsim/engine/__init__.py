"""The loops behind every measure: tiles, threads, memory, progress and the verbs."""
