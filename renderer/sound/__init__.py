"""A track's sound: cues from the replay, mixed from the camera's place on the track's clock, then mastered."""
