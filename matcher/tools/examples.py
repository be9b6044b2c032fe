"""Runs the examples and near misses that a pattern carries."""

from collections.abc import Iterator

from fragreel.core.errors import InputError
from fragreel.core.schema import Schema
from fragreel.matcher.automata.pattern import Pattern
from fragreel.matcher.runtime.narration import is_same_title, titles_of
from fragreel.matcher.tools.explain import explain


def failed_examples(pattern: Pattern, schema: Schema) -> Iterator[InputError]:
    """An example need not say its game's modes, but is held to them if its `startgame` does."""
    for example in pattern.examples:
        explanation = explain(pattern, schema, example.events)
        titles = [title for match in explanation.matches for title in titles_of(match)]
        if example.matches and not titles:
            reasons = [reason for miss in explanation.misses[:1] for reason in miss.reasons]
            why = "".join(f" Line {reason.place.line}: {reason.text}." for reason in reasons)
            yield example.form.error(f"this example should match, and does not.{why}")
        elif titles and not example.matches:
            times = ", ".join(f"{event.timestamp:g}" for event in explanation.matches[0].events)
            yield example.form.error(f"this near miss should not match, and does, with its events at {times}.")
        elif titles and example.title is not None and not any(is_same_title(example.title, one) for one in titles):
            yield example.form.items[0].error(f'this example is titled "{titles[-1]}".')
