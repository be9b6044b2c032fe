"""`index.html`: one page that plays an output folder with no server and no network."""

from importlib import resources

from jinja2 import Environment, StrictUndefined

from fragreel.core.clock import clock
from fragreel.services.output.listing import Listing

PAGE = "index.html"


def page_html(listing: Listing) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["clock"] = clock
    template = environment.from_string((resources.files(__package__) / "page.html").read_text(encoding="utf-8"))
    parts = [abs(value) for highlight in listing.highlights for value in highlight.parts.values()]
    return template.render(
        highlights=listing.highlights,
        reel=listing.reel,
        demos=list(dict.fromkeys(highlight.demo for highlight in listing.highlights)),
        largest_part=max(parts, default=0) or 1,
    )
