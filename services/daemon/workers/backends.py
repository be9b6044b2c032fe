"""The two ways to get an order to a worker: a thread of this process, or Celery on Redis."""

import threading
from typing import Protocol

from fragreel.core.errors import FragreelError
from fragreel.services.daemon.workers.orders import OrderFolder
from fragreel.services.daemon.workers.supervision import run_order
from fragreel.services.settings.model import Settings
from fragreel.services.store.data_folder import DataFolder

NO_REDIS = "Cannot reach Redis"


class Backend(Protocol):
    outlives_daemon: bool

    def has_room(self, claimed: int, unclaimed: int) -> bool:
        """Whether to offer one more order, with so many out already."""

    def offer(self, name: str) -> None:
        """Tell a worker of an order, or raise `FragreelError`. It may hear of it twice, or never."""

    def use(self, settings: Settings) -> None:
        """For the orders to come."""

    def close(self) -> None: ...


class EmbeddedBackend:
    outlives_daemon = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: dict[str, threading.Thread] = {}

    def use(self, settings: Settings) -> None:
        self._settings = settings

    def has_room(self, claimed: int, unclaimed: int) -> bool:
        return claimed + unclaimed < self._settings.jobs.at_once

    def offer(self, name: str) -> None:
        self._workers = {order: worker for order, worker in self._workers.items() if worker.is_alive()}
        self._workers[name] = threading.Thread(target=run_order, args=(name, self._settings), daemon=True)
        self._workers[name].start()

    def close(self) -> None:
        for name, worker in self._workers.items():
            if worker.is_alive():
                OrderFolder(DataFolder(self._settings.data).orders / name).remove()
                worker.join()


def backend_for(settings: Settings) -> Backend:
    if not settings.jobs.redis:
        return EmbeddedBackend(settings)
    require_celery()
    from fragreel.services.daemon.workers.celery_backend import CeleryBackend

    return CeleryBackend(settings)


def require_celery() -> None:
    try:
        import celery  # noqa: F401
        import redis  # noqa: F401
    except ImportError:
        raise FragreelError('Workers need Celery. In Fragreel\'s folder, run: pip install ".[workers]"') from None
