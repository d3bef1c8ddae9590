"""Text analysis, the inverted index with anchor text folded in, and its format on disk."""
