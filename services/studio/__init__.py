"""The editor in the browser. It edits a cut file, and nothing else holds its state."""
