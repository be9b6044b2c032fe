"""A recap: one film that tells a whole match."""
