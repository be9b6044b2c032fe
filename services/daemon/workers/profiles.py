"""The settings as the pipeline's options."""

from fragreel.services.pipeline.stories import StoryOptions
from fragreel.services.settings.model import Profile


def story_options(profile: Profile) -> StoryOptions:
    return StoryOptions(patterns=profile.patterns, add=profile.add, skip=profile.skip)
