"""Lets in only the studio's own page. Any site that the player has open can send requests to loopback."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
HEADERS = {
    "content-security-policy": (
        "default-src 'self'; media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


class OwnPageOnly:
    """The `Host` check stops a site that points its own name at loopback. The rest stop one that uses ours."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    def _is_allowed(self, headers: Headers) -> bool:
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return False
        own = f"http://{host}"
        return (
            headers.get("sec-fetch-site", "none") in ("same-origin", "none")
            and headers.get("origin", own) == own
            and headers.get("referer", f"{own}/").startswith(f"{own}/")
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        if scope["type"] == "http":
            refusal = PlainTextResponse("The studio answers only its own page. Type its address yourself.", 403)
            await (self._app if self._is_allowed(Headers(scope=scope)) else refusal)(scope, receive, send_with_headers)
