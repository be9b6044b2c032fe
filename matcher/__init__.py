"""The pattern language, its automata and the ranking of stories.

A pattern goes through `syntax` (parse), `check`, `build` and `determinise`; `matcher` runs the automata.
"""

from fragreel.matcher.library import compile_patterns
from fragreel.matcher.matcher import Matcher
from fragreel.matcher.pattern import Pattern

__all__ = ["Matcher", "Pattern", "compile_patterns"]
