"""What the gallery may show, read a page at a time."""
