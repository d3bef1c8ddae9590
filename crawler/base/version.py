"""Version numbers, kept in the lowest package so that every other can read them."""

__version__ = "0.1.0"

# Rises whenever the same bytes would give another record. A refresh reads older records' pages again.
EXTRACTOR_VERSION = 2
