"""One post a match to a Discord webhook, with links, and the videos that fit. What one cannot hold goes in a second.

A webhook takes no idempotency key and cannot list its messages. So the receipt is written just before the request's
last byte: until then Discord cannot have posted, and from then on only a 4xx answer proves that it did not.

A post's receipt lists its `videos` (all, if it has no such list), and which of them are `withdrawn`. `files` gives the
ID of each one's attachment, and `webhook` the ID of the only webhook that can edit it. `takes` says which film
each attachment is, and `result` what the post says of the match. Videos that come later are edited into it.
"""

import json
import math
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import metadata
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
from fragreel.services.store.clips import Receipt

POSTS = ("post", *(f"post{number}" for number in range(2, 27)))
"""The items of a match's receipts: enough for a post to each video."""
MAX_CONTENT = 2000
MAX_FILES = 10
LATER_LINK = 50  # characters kept free on each line
MIN_ATTACHMENT_BYTES = 4 * MEGABYTE  # a second post is better than smaller copies than this
CHUNK_BYTES = 32 << 10  # each has the whole timeout to itself, so a slow uplink gets through
UNKNOWN_WEBHOOK = 10015
HOME_PAGE = "https://fragreel.invalid"  # Discord's form of User-Agent needs an address, and the project has none
MAX_REQUEST_BYTES = 24 * MEGABYTE
TIMEOUT_SECONDS = 120.0
SHORT_WAIT = 3.0  # seconds that are waited out on the spot
BUSY_WAIT = 10.0
DEFAULT_WAIT = 60.0
UNCONFIRMED = "Discord never confirmed the post. If it is not in the channel, retry this job with --repost."
NOT_EDITED = "The post in Discord could not be given the new films: they are too large, or it cannot be edited."

_LINKS_REMEDY = "For links, set `address` under [gallery]."
_SPECIAL = re.compile(r"[\\*_~`|<>\[\]()#:/-]")


@dataclass
class _RateLimit:
    lock: threading.Lock = field(default_factory=threading.Lock)
    opens: float = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Nobody queues behind a request that hangs."""
        if not self.lock.acquire(timeout=SHORT_WAIT):
            raise NotYetError("waiting for an earlier post.", BUSY_WAIT)
        try:
            yield
        finally:
            self.lock.release()


_rate_limits: dict[str, _RateLimit] = defaultdict(_RateLimit)


def as_text(text: str) -> str:
    """Text that Discord shows as it is: no markup, link, emoji or mention."""
    return _SPECIAL.sub(r"\\\g<0>", one_line(text)).replace("@", "@\u200b")


def content_of(release: Release, *, previews: bool) -> str:
    """A line for each video that fits. With `previews`, the best one's first link unfurls."""
    first, *rest = (as_text(shortened(text, 150)) for text in (*filter(None, [release.result]), release.title))
    lines = [" \u00b7 ".join((f"**{first}**", *rest))]
    for video in release.videos:
        links = []
        for destination, link in video.links.items():
            links.append(f"[{destination}]({link})" if previews else f"[{destination}](<{link}>)")
            previews = False
        line = " \u00b7 ".join((f"{as_text(shortened(video.title, 120))} ({clock(video.duration)})", *links))
        if _length("\n".join((*lines, line))) <= MAX_CONTENT:
            lines.append(line)
    return "\n".join(lines)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def attachment_bytes(sizes: Sequence[int], file_bytes: int) -> int:
    """How large each of these videos may be, for all to go in one post."""
    room = max(MAX_REQUEST_BYTES, file_bytes)
    if sum(min(size, file_bytes) for size in sizes) <= room:
        return file_bytes
    return min(file_bytes, max(room // len(sizes), MIN_ATTACHMENT_BYTES))


def _is_in(key: str, receipt: Receipt) -> bool:
    return bool(receipt) and key in receipt.get("videos", key).split()


def _shows(key: str, receipt: Receipt) -> bool:
    return _is_in(key, receipt) and "deleted" not in receipt and key not in receipt.get("withdrawn", "").split()


def _is_wrong(receipt: Receipt, keys: Collection[str], result: str) -> bool:
    """Whether a post shows one of these videos, or gives another result, as when the winner has opted out."""
    has_other_result = "deleted" not in receipt and receipt.get("result", "") not in ("", result)
    return has_other_result or any(_shows(key, receipt) for key in keys)


def _fits(release: Release, content: str) -> bool:
    count = len(release.videos)
    return content.count("\n") == count and _length(content) + LATER_LINK * count <= MAX_CONTENT


@dataclass
class DiscordPublisher:
    webhook: str = field(repr=False)
    file_bytes: int = 10 * MEGABYTE
    name: str = "Discord"

    def publish(self, release: Release, receipts: Receipts) -> None:
        posts = {item: receipt for item in POSTS if (receipt := receipts.get(item))}
        left = [video for video in release.videos if not any(_is_in(video.key, one) for one in posts.values())]
        missing = [video for video in left if not (video.links or self._copies(video))]
        left = [video for video in left if video not in missing]
        if release.more_links and (left or posts):  # they are listed now, and their links are edited in later
            left, missing = [video for video in release.videos if video in (*left, *missing)], []
        for item, receipt in posts.items():
            if receipt.get("id") and "deleted" not in receipt:
                late = [video for video in left if video.take]
                if late and self._revise(release, receipts, item, late):
                    left = [video for video in left if video not in late]
                else:
                    self._revise(release, receipts, item)
        # The match has been told without these, so they are no reason to fail.
        unposted = [one for one in left if posts and one.is_refilmed] + [one for one in missing if posts and one.take]
        if receipts.get("edit") != (note := {"note": NOT_EDITED} if unposted else {}):
            receipts.put("edit", note)
        left, missing = ([video for video in some if video not in unposted] for some in (left, missing))
        for item in (item for item in POSTS if item not in posts):
            if left:
                left = left[self._post(replace(release, videos=tuple(left)), receipts, item, MAX_FILES) :]
        if missing and release.more_links:
            raise NotYetError("waiting for a link to post.", math.inf)
        if missing:
            raise RefusedError(f"{missing[0].key} is too large to attach, and has no link. {_LINKS_REMEDY}")

    def withdraw(self, release: Release, keys: Collection[str], receipts: Receipts) -> None:
        for item in POSTS:
            receipt = receipts.get(item)
            if receipt.get("id") and _is_wrong(receipt, keys, release.result):
                withdrawn = {*receipt.get("withdrawn", "").split(), *keys}
                receipt = {**receipt, "withdrawn": " ".join(sorted(withdrawn))}
                rest = tuple(video for video in release.videos if _shows(video.key, receipt))
                files: dict[str, str] = json.loads(receipt.get("files", "{}"))
                kept = [{"id": files[video.key]} for video in rest if video.key in files]
                if kept or any(video.links for video in rest):
                    content = content_of(replace(release, videos=rest), previews=not kept)
                    receipt |= {"content": content, "previews": "" if kept else "yes", "result": release.result}
                    done = self._edit("PATCH", receipt, json={**_message(content), "attachments": kept}) is not None
                else:
                    receipt |= {"content": "", "deleted": "yes"}
                    done = self._edit("DELETE", receipt) is not None
                if done:
                    receipts.put(item, receipt)

    @staticmethod
    def still_showing(keys: Collection[str], receipts: Receipts, result: str = "") -> list[str]:
        posts = [receipt for receipt in map(receipts.get, POSTS) if _is_wrong(receipt, keys, result)]
        return [f"Discord's message {one['id']}" if one.get("id") else "the match's post in Discord" for one in posts]

    def describe(self) -> str:
        """The webhook's name, which proves that it exists. It posts nothing."""
        return str(_body(self._checked(self._send("GET", httpx.URL(self.webhook)))).get("name", ""))

    @property
    def _webhook_id(self) -> str:
        """The part of its address before the secret."""
        return httpx.URL(self.webhook).path.rpartition("/")[0].rpartition("/")[2]

    def _copies(self, video: Video) -> list[Path]:
        """Those that can be attached, the best first."""
        copies = (video.path, video.small)
        return [path for path in copies if path and path.is_file() and path.stat().st_size <= self.file_bytes]

    def _attachments(self, videos: Sequence[Video], most: int) -> dict[str, Path] | None:
        """The first video, and every other that has no link. None if one post cannot hold those that need it."""
        copies = {one.key: self._copies(one) for one in videos if not one.links or (one is videos[0] and most)}
        for choice in (0, -1):
            files = {key: paths[choice] for key, paths in copies.items() if paths}
            size = sum(path.stat().st_size for path in files.values())
            if len(files) <= most and size <= max(MAX_REQUEST_BYTES, self.file_bytes):
                return files
        return None

    def _post(self, release: Release, receipts: Receipts, item: str, most_files: int) -> int:
        """Post as many of the videos as one message holds, and return how many."""
        for count in range(len(release.videos), 0, -1):
            videos = release.videos[:count]
            files = self._attachments(videos, most_files)
            content = content_of(replace(release, videos=videos), previews=not files)
            if files is not None and (count == 1 or _fits(replace(release, videos=videos), content)):
                break
        else:
            raise RefusedError(f"it finds the video too large. Lower `file_megabytes` under [discord]. {_LINKS_REMEDY}")
        body, receipt = _request_body(_message(content), files), _listing(release.result, videos)

        def commit() -> None:
            release.require_wanted(*videos)
            receipts.put(item, {**receipt, "note": UNCONFIRMED})

        try:
            response = self._send("POST", httpx.URL(self.webhook).copy_set_param("wait", "true"), commit, **body)
        except _UnansweredError:
            return count
        if response.is_success:
            receipt |= {"content": content, "previews": "" if files else "yes", "webhook": self._webhook_id}
            receipts.put(item, receipt | _identifiers(_body(response), files))
        elif not response.is_server_error:
            receipts.put(item, {})
            if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE and files:
                return self._post(release, receipts, item, len(files) - 1)
            self._checked(response)
        return count

    def _revise(self, release: Release, receipts: Receipts, item: str, joining: Sequence[Video] = ()) -> bool:
        """Edit in the links and the videos that have come since a post was made. False if it cannot take them.

        An edit names every attachment that stays, so making it twice does no harm.
        """
        receipt = receipts.get(item)
        videos = tuple(video for video in release.videos if video in joining or _shows(video.key, receipt))
        attached, takes = json.loads(receipt.get("files", "{}")), json.loads(receipt.get("takes", "{}"))
        kept = {
            one.key: attached[one.key] for one in videos if one.key in attached and takes.get(one.key, "") == one.take
        }
        unsent = [one for one in videos if one.take and one.key not in kept]
        wanted = [one for one in unsent if not one.links or (one is videos[0] and attached and not kept)]
        batches = (self._attachments(wanted[:count], MAX_FILES - len(kept)) for count in range(len(wanted), 0, -1))
        files = next(filter(None, batches), {})
        is_relisted = bool(files) or (kept != attached and any(one.is_refilmed for one in videos))
        previews = not (kept or files) if is_relisted else bool(receipt["previews"])
        content = content_of(revised := replace(release, videos=videos), previews=previews)
        is_full = len(kept) + len(wanted) > MAX_FILES or not _fits(revised, content)
        if not videos or (joining and is_full):
            return False
        if content == receipt["content"] and not is_relisted:
            return True
        if joining:  # Noted first, so that a takedown finds them even if no answer comes.
            release.require_wanted(*joining)
            receipts.put(item, {**receipt, "videos": " ".join((receipt["videos"], *(one.key for one in joining)))})
        message = _message(content)
        if is_relisted:
            message["attachments"] = [{"id": number} for number in (*kept.values(), *range(len(files)))]
        try:
            answer = self._edit("PATCH", receipt, **_request_body(message, files))
        except _TooLargeError:
            answer = None
        if answer is None and (joining or is_relisted):
            receipts.put(item, receipt)
            return False
        changes = {"content": content, "previews": "yes" * previews} | (
            {} if answer is None else {"result": release.result}
        )
        if answer and is_relisted:
            added = [one for one in answer.get("attachments", ()) if str(one["id"]) not in kept.values()]
            kept |= json.loads(_identifiers({"attachments": added}, files)["files"])
            changes |= {"files": json.dumps(kept), "takes": _listing("", videos)["takes"]}
        receipts.put(item, {**receipts.get(item), **changes})
        if answer and files and len(files) < len(wanted) and files.keys() <= kept.keys():  # One request had no room.
            self._revise(release, receipts, item)
        return True

    def _edit(self, method: str, receipt: Receipt, **body: Any) -> dict[str, Any] | None:
        """Change or delete a post. None if it may be out of this webhook's reach, and not just deleted already."""
        url = httpx.URL(self.webhook)
        response = self._send(method, url.copy_with(path=f"{url.path}/messages/{receipt['id']}"), **body)
        if response.status_code == httpx.codes.NOT_FOUND and _body(response).get("code") != UNKNOWN_WEBHOOK:
            return {} if receipt.get("webhook") == self._webhook_id else None
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            raise _TooLargeError("it finds the video too large.")
        return _body(self._checked(response))

    def _send(
        self, method: str, url: httpx.URL, commit: Callable[[], None] | None = None, **body: Any
    ) -> httpx.Response:
        """Send a request in its turn. `commit` is called before its last byte."""
        committed = False

        def chunks(content: bytes) -> Iterator[bytes]:
            nonlocal committed
            for start in range(0, len(content) - 1, CHUNK_BYTES):
                yield content[start : min(start + CHUNK_BYTES, len(content) - 1)]
            if commit:
                commit()
                committed = True
            yield content[-1:]

        limit = _rate_limits[url.path.split("/messages/")[0] + url.netloc.decode()]
        headers = {"User-Agent": f"DiscordBot ({HOME_PAGE}, {metadata.version('fragreel')})"}
        with limit.turn(), httpx.Client(timeout=TIMEOUT_SECONDS, headers=headers) as client:
            if (wait := limit.opens - time.monotonic()) > SHORT_WAIT:
                raise NotYetError("waiting for the rate limit.", wait)
            time.sleep(max(wait, 0.0))
            draft = client.build_request(method, url, **body)
            content = chunks(draft.read()) if body else None
            try:
                response = client.request(method, url, headers=draft.headers, content=content)
            except httpx.HTTPError as error:
                # The error's own text may hold the webhook's address, which is a secret.
                kind = _UnansweredError if committed else PublishError
                raise kind(f"could not reach {url.host} ({type(error).__name__}).") from None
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
        kind = PublishError if response.is_server_error else RefusedError
        raise kind(f"it answered {status}: {shortened(str(_body(response).get('message', 'no reason')), 200)}.")


class _TooLargeError(RefusedError):
    """An edit's attachments are more than it takes."""


class _UnansweredError(PublishError):
    """The whole request went out, and no answer came."""


def _message(content: str) -> dict[str, object]:
    return {"content": content, "allowed_mentions": {"parse": []}}


def _request_body(message: Mapping[str, object], files: Mapping[str, Path]) -> dict[str, Any]:
    if not files:
        return {"json": message}
    parts = enumerate((path.name, path.read_bytes(), "video/mp4") for path in files.values())
    return {"data": {"payload_json": json.dumps(message)}, "files": {f"files[{index}]": part for index, part in parts}}


def _listing(result: str, videos: Sequence[Video]) -> dict[str, str]:
    takes = json.dumps({video.key: video.take for video in videos if video.take})
    return {"videos": " ".join(video.key for video in videos), "result": result, "takes": takes}


def _identifiers(message: Mapping[str, Any], keys: Collection[str]) -> dict[str, str]:
    """The IDs of a message and of the attachments of the videos with these keys."""
    attached = {key: str(one["id"]) for key, one in zip(keys, message.get("attachments", ()), strict=False)}
    return {"id": str(message.get("id", "")), "files": json.dumps(attached)}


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
        return DEFAULT_WAIT
    return seconds if math.isfinite(seconds) else DEFAULT_WAIT
