"""The built-in stories, one pattern a file."""
