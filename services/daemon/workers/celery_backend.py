"""Orders on Celery. A message holds only an order's name; the queue, the retries and the results stay with us.

Celery notices a dead worker on Redis only after its visibility timeout, and then runs the task again beside any that
is merely slow. So the daemon watches each order's claim instead, and a message that comes twice finds it taken.
"""

import socket
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager

from celery import Celery
from kombu import Connection
from kombu.exceptions import OperationalError
from redis import RedisError

from fragreel.core.errors import FragreelError
from fragreel.services.daemon.workers.backends import NO_REDIS
from fragreel.services.daemon.workers.supervision import run_order
from fragreel.services.settings.model import Settings
from fragreel.services.settings.watch import SettingsWatch
from fragreel.services.store.data_folder import DataFolder

QUEUE = "fragreel"
TASK = "fragreel.carry_out"  # as in messages that an older daemon queued
TIMEOUT_SECONDS = 5
PING_SECONDS = 2.0


def _application(settings: Settings) -> Celery:
    url = settings.jobs.redis
    if url.startswith("rediss:") and "ssl_cert_reqs=" not in url:  # Left to itself, Celery accepts any certificate.
        url += f"{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    app = Celery("fragreel", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        # Together, these two keep a busy worker from reserving an order that an idle one could take.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": TIMEOUT_SECONDS, "socket_timeout": 6 * TIMEOUT_SECONDS},
    )
    return app


class CeleryBackend:
    outlives_daemon = True

    def __init__(self, settings: Settings) -> None:
        self._app = _application(settings)

    def use(self, settings: Settings) -> None:
        """Each worker follows its own settings."""

    def has_room(self, claimed: int, unclaimed: int) -> bool:
        """One order waits in Redis at a time, so the newest match goes first however many workers there are."""
        return unclaimed == 0

    def offer(self, name: str) -> None:
        with self._connected() as connection:
            self._app.send_task(TASK, args=(name,), connection=connection, retry=False)

    def close(self) -> None:
        self._app.close()

    def workers(self) -> list[str]:
        """The names of the workers that answer a ping."""
        with self._connected() as connection:
            replies = self._app.control.ping(connection=connection, timeout=PING_SECONDS)
        return [name for reply in replies or () for name in reply]

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        """A connection of its own each time, with no retries: the scheduler must not wait for Redis."""
        try:
            with self._app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                yield connection
        except (OperationalError, RedisError) as error:
            raise FragreelError(f"{NO_REDIS}: {error}") from None


def check_worker(settings: Settings) -> str:
    with closing(CeleryBackend(settings)) as backend:
        if not (names := [name for name in backend.workers() if name.endswith(f"@{socket.gethostname()}")]):
            raise FragreelError("No worker on this machine answers. Start one with `fragreel worker`.")
    return f"Listening: {', '.join(names)}"


def run_worker(watch: SettingsWatch) -> None:
    """Do orders until stopped. Threads are enough, since each order runs in a process of its own."""
    settings = watch.settings
    if not DataFolder(settings.data).database.exists():
        raise FragreelError(f"{settings.data} is not the daemon's data folder. Mount that here, or start it first.")
    app = _application(settings)

    @app.task(name=TASK, shared=False)
    def take_order(name: str) -> None:
        run_order(str(name), watch.settings)

    threading.Thread(target=watch.run, args=(lambda _: None, threading.Event()), daemon=True).start()
    name, threads = f"{uuid.uuid4().hex[:6]}@{socket.gethostname()}", settings.jobs.at_once
    options = ["--pool=threads", f"--concurrency={threads}", f"--hostname={name}", "--loglevel=INFO"]
    app.start(["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"])
