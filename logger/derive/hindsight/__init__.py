"""What only a whole match can tell of its kills and captures."""
