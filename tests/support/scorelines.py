"""Made-up matches, from the order in which their players score."""

from collections import Counter

from fragreel.core.events import Event

NAMES = {"A": "Ana", "B": "Bo", "C": "Cy"}


def scoreline(scorers, *, finished=1, reason="timelimit", wait=30.0, names=NAMES):
    """A capital is a frag, ten seconds after the last, and a small letter is that player's suicide."""
    letters, scores, events = sorted({"A", "B", *scorers.upper()}), Counter(), []

    def add(kind, time, fields, **roles):
        for role, letter in roles.items():
            number = letters.index(letter) + 1
            own = {"Name": names[letter], "Pawn": f"Pawn_{number}_1", "ID": number, "Side": f"P{number}"}
            fields |= {role + key: value for key, value in (own | {"Score": scores[letter]}).items()}
        events.append(Event(kind, len(events), time, fields))

    def best_other(letter):
        return max(scores[other] for other in letters if other != letter)

    add("startgame", 0.0, {"map": "arena", "mod": "baseq2", "modes": "duel" if len(letters) == 2 else "ffa"})
    for letter in letters:
        add("spawn", 0.0, {}, player=letter)
    for number, mark in enumerate(scorers, start=1):
        scores[letter := mark.upper()] += 1 if mark.isupper() else -1
        fields = {"sideScore": scores[letter], "lead": scores[letter] - best_other(letter), "damagetype": "railgun"}
        roles = {"killer": letter, "victim": "B" if letter == "A" else "A"} if mark.isupper() else {"player": letter}
        add("kill" if mark.isupper() else "suicide", 10.0 * number, fields, **roles)
    best = max(letters, key=scores.__getitem__)
    end = {"finished": finished, "reason": reason, "winnerScore": scores[best], "runnerUpScore": best_other(best)}
    if scores[best] > best_other(best):
        end |= {"winnerSide": f"P{letters.index(best) + 1}", "winnerName": names[best]}
    add("endgame", 10.0 * len(scorers) + wait, end | {"scoreKnown": 1, "unknownDeaths": 0})
    return events
