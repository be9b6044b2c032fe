"""Jobs that are no match: weekly reels, films that visitors ask for, and films made by hand."""
