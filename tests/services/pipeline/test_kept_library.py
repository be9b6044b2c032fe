from fragreel.services.pipeline import library
from fragreel.services.pipeline.stories import StoryOptions, find_narratives


def test_the_library_that_is_kept_is_not_compiled_again_and_finds_the_same(sample_source, monkeypatch):
    compiled_now = find_narratives(sample_source, StoryOptions(patterns=(library.BUILT_IN,)))
    library.load_patterns()
    library._built_in.cache_clear()
    monkeypatch.setattr(library, "_compiled", None)
    assert find_narratives(sample_source) == compiled_now != []
