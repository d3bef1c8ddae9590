"""From text to the words of the index. Pages and queries take the same way."""
