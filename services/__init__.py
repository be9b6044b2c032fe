"""The command line, the pipeline and the daemon.

The public names are imported when first used, so that `fragreel --help` need not load every stage.
"""

from typing import TYPE_CHECKING

from fragreel import lazy_exports

if TYPE_CHECKING:
    from fragreel.services.pipeline.cuts.filming import film_cut as film_cut
    from fragreel.services.pipeline.filming.options import FilmOptions as FilmOptions
    from fragreel.services.pipeline.filming.report import Report as Report
    from fragreel.services.pipeline.highlights import film_stories as film_stories
    from fragreel.services.pipeline.highlights import highlights as highlights
    from fragreel.services.pipeline.planning import PlanOptions as PlanOptions
    from fragreel.services.pipeline.recap.film import film_recaps as film_recaps
    from fragreel.services.pipeline.sources import Source as Source
    from fragreel.services.pipeline.sources import open_source as open_source
    from fragreel.services.pipeline.stories import StoryOptions as StoryOptions
    from fragreel.services.pipeline.stories import find_stories as find_stories

_MODULES = {"Source": "sources", "open_source": "sources", "StoryOptions": "stories", "find_stories": "stories"}
_MODULES |= {"PlanOptions": "planning", "FilmOptions": "filming.options", "Report": "filming.report"}
_MODULES |= {"film_stories": "highlights", "highlights": "highlights"}
_MODULES |= {"film_cut": "cuts.filming", "film_recaps": "recap.film"}
__all__ = list(_MODULES)
__getattr__ = lazy_exports(f"{__name__}.pipeline", _MODULES)
