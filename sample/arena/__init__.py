"""The sample's map: its architecture, and a small compiler that turns it into a lit BSP file."""
