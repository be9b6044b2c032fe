"""The meaning of a pattern, stated as slowly and plainly as possible, and random patterns to hold the automata to it.

Patterns are nested tuples. This shares no code with the matcher: it tries every parse of every choice of events.
"""

import itertools
import operator

from fragreel.core.events import Event
from fragreel.core.schema import EventType, Fact, Field, Schema, Update

TYPES, FIELDS, VARIABLES = "abc", "xy", ("?P", "?Q", "?R")
SCHEMA = Schema(
    {name: EventType("", {field: Field(int, "") for field in FIELDS}) for name in TYPES},
    {"latest": Fact("The y of the last c with this x.", (Update("c", "x", "y"),), 0)},
)
COMPARE = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}
_passes = itertools.count()


def written(node):
    return f"({' '.join(map(written, node))})" if isinstance(node, tuple) else str(node)


def random_condition(rng, terms, depth=1):
    if depth and rng.random() < 0.3:
        name = rng.choice(("and", "or", "not"))
        return (name, *(random_condition(rng, terms, depth - 1) for _ in range(1 if name == "not" else 2)))
    return (rng.choice(list(COMPARE)), rng.choice(terms), rng.choice((*VARIABLES, 1, 2, 2, 3)))


def random_step(rng):
    step = [rng.choice("aabbc")]
    for field in FIELDS:
        if rng.random() < 0.4:
            step += [f":{field}", rng.choice((*VARIABLES, "?P", 1))]
    if rng.random() < 0.12:
        step += ["+if", random_condition(rng, (":x", ":y", ("latest", ":x"), ("latest", "?Q")))]
    return tuple(step)


def random_pattern(rng, depth=4):
    if depth == 0 or rng.random() < 0.12:
        return random_step(rng)

    def part():
        return random_pattern(rng, depth - rng.choice((1, 1, min(2, depth))))

    tallies = (("count",), ("count", "a"), ("sum", ":x"), ("max", ":y"), ("min", ":x"), ("first", ":x"), ("last", ":y"))
    makers = [
        (5, lambda: ("concat", *(part() for _ in range(rng.choice((2, 2, 3)))))),
        (2, lambda: ("union", part(), part())),
        (3, lambda: (rng.choice(("star", "oneormore", "optional")), part())),
        (1, lambda: (rng.choice(("repeat", "atleast")), rng.choice((0, 1, 2, 2)), part())),
        (2, lambda: ("within-time", rng.choice((0, 1, 2, 4)), part())),
        (1, lambda: ("atleast-time", rng.choice((0, 1, 3)), part())),
        (3, lambda: ("dontmatch", ":bad_dfa", part(), ":good_dfa", ("concat", random_step(rng), part()))),
        (1, lambda: ("dontmatch", ":bad_dfa", part(), ":good_dfa", part())),
        (2, lambda: ("constrain", random_condition(rng, VARIABLES), part())),
        (1, lambda: ("constrain", random_condition(rng, tallies), ("concat", ("star", random_step(rng)), part()))),
        (1, lambda: ("fresh", (rng.choice(VARIABLES),), part())),
    ]
    return rng.choices([maker for _, maker in makers], [weight for weight, _ in makers])[0]()


def random_log(rng, length):
    events, time = [], 0
    for number in range(length):
        time += rng.choice((0, 1, 1, 2))
        kind = rng.choice(("startgame", "endgame")) if rng.random() < 0.03 else rng.choice("aabbc")
        events.append(Event(kind, 3 * number + 1, time, {f: rng.choice((1, 2)) for f in FIELDS if rng.random() < 0.95}))
    return events


def value(term, bindings, renamed, game, event, taken):
    if isinstance(term, int):
        return term
    if isinstance(term, str):
        return event.fields.get(term[1:]) if term[0] == ":" else bindings.get(renamed.get(term, term))
    name, *rest = term
    if name == "count":
        return sum(not rest or one.type == rest[0] for one in taken)
    if name == "distinct":
        return len({one.fields.get(rest[-1][1:]) for one in taken if rest[:-1] in ([], [one.type])} - {None})
    if name in ("sum", "max", "min", "first", "last"):
        seen = [one.fields[rest[0][1:]] for one in taken if rest[0][1:] in one.fields]
        pick = {"sum": sum, "max": max, "min": min, "first": lambda all_: all_[0], "last": lambda all_: all_[-1]}[name]
        return pick(seen) if seen or name == "sum" else None
    values = [value(inner, bindings, renamed, game, event, taken) for inner in rest]
    if name in ("and", "or", "not"):
        return {"and": all(values), "or": any(values), "not": not values[0]}[name]
    if None in values:
        return None if name == "latest" else False
    if name == "latest":
        earlier = [one.fields for one in game if one.type == "c" and one.id < event.id]
        return [0, *(fields["y"] for fields in earlier if fields.get("x") == values[0] and "y" in fields)][-1]
    return COMPARE[name](*values)


def parses(node, events, bindings, renamed, game):
    """Each way to match some of `events`: those taken, the bindings, and the tests to put to the final bindings."""
    name, *rest = node
    if name in TYPES:
        yield from step_parses(node, events, bindings, renamed, game)
    elif name == "concat" and not rest:
        yield (), bindings, ()
    elif name == "concat":
        for taken, bound, tests in parses(rest[0], events, bindings, renamed, game):
            later = [event for event in events if not taken or event.id > taken[-1].id]
            for more, final, more_tests in parses(("concat", *rest[1:]), later, bound, renamed, game):
                yield taken + more, final, tests + more_tests
    elif name == "union":
        for choice in rest:
            yield from parses(choice, events, bindings, renamed, game)
    elif name == "nonempty":
        yield from (parse for parse in parses(rest[0], events, bindings, renamed, game) if parse[0])
    elif name == "fresh":
        yield from parses(rest[1], events, bindings, renamed | {rest[0][0]: next(_passes)}, game)
    elif name in ("star", "oneormore", "optional", "repeat", "atleast"):
        part, times = rest[-1], rest[0] if len(rest) == 2 else 1
        spelled = {
            "star": ("optional", ("concat", ("nonempty", part), node)),
            "optional": ("union", ("concat",), part),
            "repeat": ("concat", *[part] * times),
        }.get(name, ("concat", *[part] * times, ("star", part)))
        yield from parses(spelled, events, bindings, renamed, game)
    else:
        for taken, bound, tests in parses(rest[-1], events, bindings, renamed, game):
            yield taken, bound, (*tests, scope_test(node, taken, renamed, game))


def step_parses(node, events, bindings, renamed, game):
    for event in (event for event in events if event.type == node[0]):
        bound, tests = dict(bindings), ()
        for label, term in zip(node[1::2], node[2::2], strict=True):
            if label == "+if":
                tests += (lambda final, term=term, event=event: value(term, final, renamed, game, event, ()),)
                continue
            found = event.fields.get(label[1:])
            wanted = term if isinstance(term, int) else bound.setdefault(renamed.get(term, term), found)
            if found is None or found != wanted:
                break
        else:
            yield (event,), bound, tests


def scope_test(node, taken, renamed, game):
    span = taken[-1].timestamp - taken[0].timestamp if taken else 0
    between = [event for event in game if taken and taken[0].id < event.id < taken[-1].id]
    return {
        "within-time": lambda final: span <= node[1],
        "atleast-time": lambda final: span >= node[1],
        "constrain": lambda final: value(node[1], final, renamed, game, None, taken),
        "dontmatch": lambda final: not any(matches(node[2], between, final, renamed, game)),
    }[node[0]]


def matches(node, events, bindings, renamed, game):
    for taken, final, tests in parses(node, events, bindings, renamed, game):
        if taken and all(test(final) for test in tests):
            yield taken, frozenset((name[1:], held) for name, held in final.items() if isinstance(name, str))


def every_match(node, log):
    """The set of (events, bindings) that `--all` gives."""
    games = [[]]
    for event in log:
        if event.type == "startgame" or (games[-1] and games[-1][-1].type == "endgame"):
            games.append([])
        games[-1].append(event)
    return {found for game in games for found in matches(node, game, {}, {}, game)}


def fullest(found):
    """What the default gives: for each last event and bindings, the most events, the shortest, the latest IDs."""

    def merit(match):
        taken = match[0]
        return len(taken), taken[0].timestamp - taken[-1].timestamp, [event.id for event in taken]

    return set({(taken[-1], bound): (taken, bound) for taken, bound in sorted(found, key=merit)}.values())
