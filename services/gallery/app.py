"""The gallery as an ASGI application, and the web server that it runs on."""

import asyncio
import time
from collections.abc import Callable, Sequence

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from fragreel.services.gallery.monitoring import Monitoring, Vitals
from fragreel.services.gallery.pages import Pages
from fragreel.services.settings.model import Settings
from fragreel.services.store.requests import RequestStore
from fragreel.services.store.store import Store

MAX_CONNECTIONS = 256
BACKLOG = 128


def gallery_app(
    settings: Settings, store: Store, vitals: Callable[[], Vitals] = Vitals, requests: RequestStore | None = None
) -> FastAPI:
    """`store` is only read. Set the application's `state.settings` when they change."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.settings, app.state.requests = settings, requests
    pages = Pages(lambda: app.state.settings, store.catalogue)

    def missing(request: Request, error: Exception) -> HTMLResponse:
        return pages.render(request, "missing.html", status=getattr(error, "status_code", 404))

    app.include_router(pages.routes())
    app.include_router(Monitoring(store, vitals).routes())
    app.add_exception_handler(HTTPException, missing)
    app.add_exception_handler(RequestValidationError, missing)
    return app


class _Connection(H11Protocol):
    """At the limit, a new visitor takes the place of the connection that has been quiet for longest.

    Uvicorn's own limit turns the newcomer away, so that connections which never ask for anything shut everyone out.
    """

    last_active = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.last_active = time.monotonic()
        super().connection_made(transport)
        alive = [one for one in self.connections if isinstance(one, _Connection) and not one.transport.is_closing()]
        if len(alive) > MAX_CONNECTIONS:
            min(alive, key=lambda one: one.last_active).transport.abort()

    def on_response_complete(self) -> None:
        self.last_active = time.monotonic()
        super().on_response_complete()

    def resume_writing(self) -> None:
        self.last_active = time.monotonic()  # a video is being watched
        super().resume_writing()


def gallery_server(app: ASGIApp, proxies: Sequence[str] = ("127.0.0.1", "::1")) -> uvicorn.Server:
    """Only `proxies` are believed when they say who a visitor is."""
    config = uvicorn.Config(
        app,
        http=_Connection,
        ws="none",
        forwarded_allow_ips=list(proxies),
        backlog=BACKLOG,
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)
