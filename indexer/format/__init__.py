"""The index on disk. No other package knows the name or the encoding of a stored array."""
