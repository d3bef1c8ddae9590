"""Mathematics on the link graph. Nothing here knows any text."""
