"""Jobs that are no match: weekly reels, films that visitors ask for, films made by hand, old results."""
