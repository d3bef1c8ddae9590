"""From folders, live sites and WARC files to pages and resolved links."""
