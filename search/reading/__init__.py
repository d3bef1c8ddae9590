"""A stored page, or one section of it, with its structure: for terminals, browsers and assistants."""
