"""An open index: its pages, its lexicon and its postings."""
