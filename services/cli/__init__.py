"""The `fragreel` command."""
