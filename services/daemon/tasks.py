"""Turns an order into its result, whatever happens on the way."""

import traceback
from pathlib import Path

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.daemon.database import DataFolder
from fragreel.services.daemon.jobs import Step
from fragreel.services.daemon.orders import Order, OrderFolder, Result
from fragreel.services.daemon.reading import read_arrival
from fragreel.services.daemon.settings import Profile


def fulfil(path: Path, profile: Profile) -> None:
    """`path` is the order's folder. Of `profile`, only the paths count: they are this machine's own."""
    folder = OrderFolder(path)
    if text := folder.order_text():
        folder.finish(result_of(Order.model_validate_json(text), DataFolder(path.parents[1]), profile))


def result_of(order: Order, data: DataFolder, profile: Profile) -> Result:
    try:
        if order.step == Step.READ:
            return read_arrival(order, data.job(order.key))
        from fragreel.services.daemon.filming import film_match  # Reading has no use for OpenGL or numba.

        return film_match(order, profile, data.job(order.key), data.films(order.key))
    except (FragreelError, OSError) as error:
        return Result(error=str(error).replace(f"{data.job(order.key)}/", ""), hopeless=isinstance(error, InputError))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Result(error=f"A fault of ours: {error!r}, at {Path(place.filename).name}:{place.lineno}.")
