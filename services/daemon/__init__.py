"""`fragreel serve`: takes matches from servers, films each once and publishes it."""
