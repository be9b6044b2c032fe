"""Cards, and what a film of a whole match has on screen: the score, the graph of the lead and the scoreboard."""
