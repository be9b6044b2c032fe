"""From a track and a replay to pictures, sound and captions, and the edit that joins them. It moves no camera."""
