"""From the bytes found at an address to a record."""
