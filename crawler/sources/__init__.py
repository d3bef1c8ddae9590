"""Where pages come from: folders, live sites and WARC files."""
