"""The release number, kept in the lowest package so that every other can read it."""

__version__ = "0.1.0"
