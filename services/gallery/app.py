"""The gallery as an ASGI application, and the web server that it runs on."""

import asyncio
import time
from collections.abc import Callable, Sequence
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from fragreel.services.gallery.media import Media
from fragreel.services.gallery.monitoring import Monitoring, Vitals
from fragreel.services.gallery.pages import Pages
from fragreel.services.gallery.rendering import render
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
    app.state.settings = settings
    pages = Pages(store.catalogue, requests or store.requests, takes_requests=requests is not None)
    for path, page in (pages.routes() | Media(store.catalogue, store.data).routes()).items():
        app.add_api_route(path, page)
        app.add_api_route(path, page, methods=["HEAD"], include_in_schema=False)
    app.add_api_route("/matches/{number}/frags/{place}", pages.ask, methods=["POST"])
    app.include_router(Monitoring(store, vitals).routes())
    app.add_exception_handler(HTTPException, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    status, path = getattr(error, "status_code", 404), request.scope["path"]
    if status == 404 and path.endswith("/") and path != "/":
        # The framework's own redirect is absolute, and would lose the prefix that a proxy gives the gallery.
        bare, query = path.rstrip("/"), request.scope["query_string"].decode("latin-1")
        up = "../" * (len(path) - len(bare) - (not bare))
        return RedirectResponse(up + quote(bare.rpartition("/")[2]) + "?" * bool(query) + query, 308)
    return render(request, "missing.html", status=status, is_refused=status == 403)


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
