"""One post a match to a Discord webhook, with links, and the videos that fit.

A webhook takes no idempotency key and cannot list its messages. So the receipt is written just before the request's
last byte: until then Discord cannot have posted, and from then on we never post again unless it says that it did not.
"""

import json
import math
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from fragreel.core.clock import clock
from fragreel.core.files import MEGABYTE
from fragreel.services.publishers.base import (
    NotYetError,
    PublishError,
    Receipts,
    RefusedError,
    Release,
    Video,
    one_line,
    shortened,
)

POST = "post"
MAX_CONTENT = 2000
MAX_FILES = 10
MAX_REQUEST_BYTES = 24 * MEGABYTE
TIMEOUT_SECONDS = 120.0
SHORT_WAIT = 3.0  # seconds that are waited out on the spot
UNSTATED_WAIT = 60.0
UNCONFIRMED = "Discord never confirmed the post. If it is not in the channel, retry this job with --repost."

_SPECIAL = re.compile(r"[\\*_~`|<>\[\]()#:/-]")


@dataclass
class _RateLimit:
    lock: threading.Lock = field(default_factory=threading.Lock)
    opens: float = 0.0


_rate_limits: dict[str, _RateLimit] = defaultdict(_RateLimit)


def as_text(text: str) -> str:
    """Text that Discord shows as it is: no markup, link, emoji or mention."""
    return _SPECIAL.sub(r"\\\g<0>", one_line(text)).replace("@", "@\u200b")


def content_of(release: Release, *, previews: bool) -> str:
    """A line for each video that fits. With `previews`, the best one's first link unfurls."""
    lines = [f"**{as_text(shortened(release.title, 150))}**"]
    for video in release.videos:
        links = []
        for destination, link in video.links.items():
            links.append(f"[{destination}]({link})" if previews else f"[{destination}](<{link}>)")
            previews = False
        line = " \u00b7 ".join((f"{as_text(shortened(video.title, 120))} ({clock(video.duration)})", *links))
        if len("\n".join((*lines, line)).encode("utf-16-le")) // 2 <= MAX_CONTENT:
            lines.append(line)
    return "\n".join(lines)


@dataclass
class DiscordPublisher:
    webhook: str = field(repr=False)
    file_bytes: int = 10 * MEGABYTE
    name: str = "Discord"

    def publish(self, release: Release, receipts: Receipts) -> None:
        receipt = receipts.get(POST)
        if not receipt:
            self._post(release, receipts, self._attachments(release.videos))
        elif receipt.get("id"):
            self._add_links(release, receipts)

    def describe(self) -> str:
        """The webhook's name, which proves that it exists. It posts nothing."""
        return str(_body(self._checked(self._send("GET", httpx.URL(self.webhook)))).get("name", ""))

    def _attachments(self, videos: Sequence[Video]) -> list[Path]:
        """The best video, and any other that has no link, as far as they fit."""
        files: list[Path] = []
        room = max(MAX_REQUEST_BYTES, self.file_bytes)
        for video in videos:
            if video is videos[0] or not video.links:
                copies = [path for path in (video.path, video.small) if path and path.is_file()]
                if fitting := [path for path in copies if path.stat().st_size <= min(self.file_bytes, room)]:
                    files.append(fitting[0])
                    room -= fitting[0].stat().st_size
        return files[:MAX_FILES]

    def _post(self, release: Release, receipts: Receipts, files: Sequence[Path]) -> None:
        if not files and not any(video.links for video in release.videos):
            if release.more_links:
                raise NotYetError("waiting for a link to post.", math.inf)
            raise RefusedError("no video fits and none has a link. Set `address` under [gallery].")
        content = content_of(release, previews=not files)
        message = {"content": content, "allowed_mentions": {"parse": []}}
        parts = {f"files[{index}]": (path.name, path.read_bytes(), "video/mp4") for index, path in enumerate(files)}
        body = {"data": {"payload_json": json.dumps(message)}, "files": parts} if files else {"json": message}
        url = httpx.URL(self.webhook).copy_set_param("wait", "true")
        try:
            response = self._send("POST", url, lambda: receipts.put(POST, {"note": UNCONFIRMED}), **body)
        except _UnansweredError:
            return
        if response.status_code == httpx.codes.GATEWAY_TIMEOUT:
            return
        if response.is_success:
            previews = "" if files else "yes"
            receipts.put(POST, {"id": str(_body(response).get("id", "")), "content": content, "previews": previews})
            return
        receipts.put(POST, {})
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE and files:
            self._post(release, receipts, files[:-1])
        else:
            self._checked(response)

    def _add_links(self, release: Release, receipts: Receipts) -> None:
        """Edit the post when links have come since, as after a wait for YouTube's quota."""
        receipt = receipts.get(POST)
        content = content_of(release, previews=bool(receipt["previews"]))
        if content != receipt["content"]:
            url = httpx.URL(self.webhook)
            url = url.copy_with(path=f"{url.path}/messages/{receipt['id']}")
            response = self._send("PATCH", url, json={"content": content, "allowed_mentions": {"parse": []}})
            if response.status_code != httpx.codes.NOT_FOUND:  # Someone may have deleted it.
                self._checked(response)
            receipts.put(POST, {**receipt, "content": content})

    def _send(
        self, method: str, url: httpx.URL, commit: Callable[[], None] | None = None, **body: Any
    ) -> httpx.Response:
        """Send a request in its turn. `commit` is called before its last byte."""
        committed = False

        def chunks(content: bytes) -> Iterator[bytes]:
            nonlocal committed
            yield content[:-1]
            if commit:
                commit()
                committed = True
            yield content[-1:]

        limit = _rate_limits[url.path.split("/messages/")[0] + url.netloc.decode()]
        with limit.lock, httpx.Client(timeout=TIMEOUT_SECONDS) as client:
            if (wait := limit.opens - time.monotonic()) > SHORT_WAIT:
                raise NotYetError("waiting for the rate limit.", wait)
            time.sleep(max(wait, 0.0))
            draft = client.build_request(method, url, **body)
            try:
                response = client.request(
                    method, url, headers=draft.headers, content=chunks(draft.read()) if body else None
                )
            except httpx.HTTPError as error:
                # The error's own text may hold the webhook's address, which is a secret.
                fault = _UnansweredError if committed else PublishError
                raise fault(f"could not reach {url.host} ({type(error).__name__}).") from None
            limit.opens = time.monotonic() + _seconds_to_wait(response)
        return response

    def _checked(self, response: httpx.Response) -> httpx.Response:
        status = response.status_code
        if response.is_success:
            return response
        if status == httpx.codes.TOO_MANY_REQUESTS:
            raise NotYetError("waiting for the rate limit.", _seconds_to_wait(response))
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND):
            raise RefusedError(f"the webhook is wrong or was deleted ({status}). Copy its URL into the settings again.")
        fault = PublishError if response.is_server_error else RefusedError
        raise fault(f"it answered {status}: {shortened(str(_body(response).get('message', 'no reason')), 200)}.")


class _UnansweredError(PublishError):
    """The whole request went out, and no answer came."""


def _body(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _seconds_to_wait(response: httpx.Response) -> float:
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        asked = _body(response).get("retry_after") or response.headers.get("Retry-After")
    elif response.headers.get("X-RateLimit-Remaining") == "0":
        asked = response.headers.get("X-RateLimit-Reset-After")
    else:
        return 0.0
    try:
        seconds = float(asked)
    except (TypeError, ValueError):
        return UNSTATED_WAIT
    return seconds if math.isfinite(seconds) else UNSTATED_WAIT
