"""The pattern language, its automata and the ranking of stories."""
