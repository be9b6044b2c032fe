"""An hour of the week, as an admin writes it."""

import re
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from fragreel.core.errors import did_you_mean

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class WeeklyTime(NamedTuple):
    day: int  # 0 is Monday
    clock: time

    def latest(self, now: float, zone: str) -> tuple[datetime, datetime]:
        """The last two times that it came, the earlier first. With no `zone`, on this machine's clock.

        An hour that the clocks repeat comes the first time, and one that they skip comes an hour later.
        """
        here = ZoneInfo(zone) if zone else None
        today = datetime.fromtimestamp(now, here).date()
        day = today - timedelta((today.weekday() - self.day) % 7)
        times = [datetime.combine(day - timedelta(weeks=back), self.clock, here) for back in (2, 1, 0)]
        return (times[1], times[2]) if times[2].timestamp() <= now else (times[0], times[1])


def parse_weekly_time(given: object) -> WeeklyTime | None:
    """From `Sunday 18:00`, `sun 6pm` or the like."""
    if given == "":
        return None
    form = r"([a-z]{3,}?)s?,?\s+(?:at\s+)?([0-9]{1,2})(?:[:.]([0-5][0-9]))?\s*([ap]m)?"
    if found := re.fullmatch(form, str(given).strip().lower()):
        days, hour = [index for index, day in enumerate(DAYS) if day.startswith(found[1])], int(found[2])
        if days and (1 <= hour <= 12 if found[4] else hour < 24):
            hour = hour % 12 + 12 * (found[4] == "pm") if found[4] else hour
            return WeeklyTime(days[0], time(hour, int(found[3] or 0)))
    raise ValueError('give a day and a time, such as "Sunday 18:00"')


def zone_named(given: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()} if given else {"": ""}
    if (zone := zones.get(given.lower().replace(" ", "_"))) is None:
        hint = did_you_mean(given[:60], zones.values()) or ' Give one such as "Europe/Berlin" or "UTC"'
        raise ValueError(f"there is no such time zone.{hint}")
    return zone
