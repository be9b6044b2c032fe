"""What is done only for a whole recording: what came of its kills and captures, and the packing of its events."""
