"""The sample's pictures, models and sounds, and the file formats that hold them."""
