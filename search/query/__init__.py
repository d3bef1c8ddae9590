"""From what a person types to terms, and to the pages that it allows."""
