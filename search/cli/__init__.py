"""The command line, the prompt, and all that writes to a terminal."""
