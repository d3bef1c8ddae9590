"""From a site and its link scores to the index file."""
