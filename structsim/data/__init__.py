"""The collections: many items of one kind, held as flat arrays."""
