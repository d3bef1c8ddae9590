"""How the link commands show their results."""
