"""The lens, loading art, and the last touches to a picture."""
