"""Turns an order into its result, whatever happens on the way."""

import logging
import sys
import traceback
from logging.handlers import BufferingHandler
from pathlib import Path

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.daemon.workers.orders import Order, Result
from fragreel.services.daemon.workers.reading import read_arrival
from fragreel.services.settings.model import Profile, worded_for_admins
from fragreel.services.store.data_folder import DataFolder
from fragreel.services.store.jobs import Step, Way

MAX_WARNINGS = 10


def result_of(order: Order, data: DataFolder, profile: Profile) -> Result:
    """With the warnings that were logged, since nobody reads a worker's output. Only `profile`'s paths are used."""
    log, handler = logging.getLogger("fragreel"), BufferingHandler(sys.maxsize)
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        result = _attempt(order, data, profile)
    finally:
        log.removeHandler(handler)
    said = (worded_for_admins(one.getMessage()).replace(f"{data.job(order.key)}/", "") for one in handler.buffer)
    return result.model_copy(update={"warnings": tuple(dict.fromkeys(said))[:MAX_WARNINGS]})


def _attempt(order: Order, data: DataFolder, profile: Profile) -> Result:
    try:
        if order.step == Step.READ:
            return read_arrival(order, data.job(order.key))
        if order.way == Way.WEEKLY:
            from fragreel.services.daemon.workers.joining import join_weekly_reel

            return join_weekly_reel(order, data)
        if order.way == Way.RECORD:
            from fragreel.services.daemon.workers.recordings import OpenMatch

            return Result(record=OpenMatch(order, profile, data).record())
        from fragreel.services.daemon.workers.filming import film_match  # Reading has no use for OpenGL or numba.

        return film_match(order, profile, data)
    except (FragreelError, OSError) as error:
        return Result(error=str(error).replace(f"{data.job(order.key)}/", ""), permanent=isinstance(error, InputError))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Result(error=f"Internal error: {error!r}, at {Path(place.filename).name}:{place.lineno}.")
