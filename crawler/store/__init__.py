"""Records, and the files that keep them: the stored crawl."""
