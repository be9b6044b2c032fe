"""Resumable uploads through the YouTube Data API. A session's address is saved before any of the video is sent."""

import json
import random
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from google.auth.exceptions import RefreshError
from google_auth_httplib2 import AuthorizedHttp
from googleapiclient.discovery import build_from_document
from googleapiclient.discovery_cache import get_static_doc
from googleapiclient.errors import HttpError
from googleapiclient.http import MediaFileUpload, MediaInMemoryUpload, build_http

from fragreel.core.errors import InputError
from fragreel.core.files import MEGABYTE
from fragreel.services.publishers.base import PublishError, Receipts, RefusedError, Release, Video
from fragreel.services.publishers.youtube.errors import (
    LOGIN_EXPIRED,
    TRANSPORT_ERRORS,
    is_transient,
    publish_error,
    reason_of,
    retry_after,
)
from fragreel.services.publishers.youtube.login import read_login
from fragreel.services.publishers.youtube.text import signature, snippet_of

Result = TypeVar("Result")
Resource = dict[str, Any]

TRIES = 5
MAX_PAUSE = 30.0  # seconds; a longer wait is left to the job
SESSION_GONE = (404, 410)
NOT_AS_ASKED = (
    "YouTube made {link} {privacy}, though {asked} was asked for. See why in YouTube Studio, and change it there."
)
NOT_PLAYABLE = "YouTube says that the upload of {link} was {status} ({reason})."


def _link(video_id: str) -> str:
    return f"https://youtu.be/{video_id}"


class _Media(MediaFileUpload):  # type: ignore[misc]
    """Gives chunks as bytes, since a stream is already spent when httplib2 repeats a request by itself."""

    def __init__(self, path: Path, chunk_bytes: int, before_chunk: Callable[[], None]) -> None:
        super().__init__(str(path), mimetype="video/mp4", chunksize=chunk_bytes, resumable=True)
        self._before_chunk = before_chunk

    def has_stream(self) -> bool:
        return False

    def getbytes(self, begin: int, length: int) -> bytes:
        self._before_chunk()
        return bytes(super().getbytes(begin, length))


@dataclass
class YouTubePublisher:
    """`chunk_bytes` must be a multiple of 256 KiB, and cross the uplink within a minute.

    `pause` is the first wait before a call is tried again.
    """

    login: Path
    privacy: str = "unlisted"
    playlist: str = ""
    tags: tuple[str, ...] = ()
    endpoint: str = ""
    chunk_bytes: int = MEGABYTE
    pause: float = 1.0
    name: str = "YouTube"

    def publish(self, release: Release, receipts: Receipts) -> None:
        if videos := [video for video in release.videos if not receipts.get(video.key).get("finished")]:
            with self._connected() as (api, http):
                for video in (video for video in videos if release.is_wanted(video.key)):
                    if not receipts.get(video.key).get("id"):
                        uploaded = self._upload(api, http, video, release, receipts)
                        receipts.put(video.key, self._receipt(uploaded))
                    self._finish(api, video, receipts)

    def withdraw(self, release: Release, keys: Collection[str], receipts: Receipts) -> None:
        if online := [key for key in keys if self.still_showing([key], receipts)]:
            with self._connected() as (api, http):
                for key in online:
                    receipt = receipts.get(key)
                    # An upload can be complete although its last answer never came.
                    found = receipt if "id" in receipt else self._session_state(api, http, receipt["session"], key)
                    if isinstance(found, Mapping):
                        self._unless_missing(api.videos().delete(id=found["id"]))
                    receipts.put(key, {"finished": "yes", "deleted": "yes"})

    @staticmethod
    def still_showing(keys: Collection[str], receipts: Receipts, result: str = "") -> list[str]:
        found = {key: receipt for key in keys if (receipt := receipts.get(key)) and "deleted" not in receipt}
        return [_link(one["id"]) if "id" in one else f"any upload of {key} on YouTube" for key, one in found.items()]

    def describe(self) -> str:
        """The channel's name, which proves that the login works."""
        with self._connected() as (api, _):
            return str(self._channel(api)["snippet"]["title"])

    @contextmanager
    def _connected(self) -> Iterator[tuple[Any, Any]]:
        document = json.loads(get_static_doc("youtube", "v3"))
        if self.endpoint:  # The client's own `api_endpoint` option does not reach media uploads.
            document["rootUrl"] = f"{self.endpoint}/"
        try:
            with closing(AuthorizedHttp(read_login(self.login), build_http())) as http:
                yield build_from_document(document, http=http), http
        except InputError as error:
            raise PublishError(str(error)) from None
        except RefreshError as error:
            raise PublishError(f"{error.args[0]}." if error.retryable else LOGIN_EXPIRED) from None
        except HttpError as error:
            raise publish_error(error) from None
        except TRANSPORT_ERRORS as error:
            raise PublishError(f"the connection failed: {str(error) or type(error).__name__}.") from None

    def _with_retries(self, call: Callable[[], Result]) -> Result:
        """Our own retries: the client's send the headers again without the body."""
        for attempt in range(TRIES - 1):
            pause = self.pause * 2**attempt * random.uniform(0.5, 1.0)
            try:
                return call()
            except HttpError as error:
                if not is_transient(error) or retry_after(error) > MAX_PAUSE:
                    raise
                pause = max(pause, retry_after(error))
            except TRANSPORT_ERRORS:
                pass
            time.sleep(pause)
        return call()

    def _upload(self, api: Any, http: Any, video: Video, release: Release, receipts: Receipts) -> Resource:
        def save_session() -> None:
            release.require_wanted(video)
            if receipts.get(video.key).get("session") != request.resumable_uri:
                receipts.put(video.key, {"session": request.resumable_uri})

        if not video.path.is_file():
            raise RefusedError(f"{video.path} is gone.")
        media = _Media(video.path, self.chunk_bytes, save_session)
        status = {"privacyStatus": self.privacy, "selfDeclaredMadeForKids": False}
        body = {"snippet": snippet_of(video, release.title, self.tags), "status": status}
        request = api.videos().insert(part="snippet,status", body=body, media_body=media, notifySubscribers=False)
        with closing(media.stream()):
            uploaded = None
            if session := receipts.get(video.key).get("session"):
                state = self._session_state(api, http, session, video.key, media.size())
                if isinstance(state, int):
                    request.resumable_uri, request.resumable_progress = session, state
                else:
                    uploaded = state
            try:
                while uploaded is None:
                    _, uploaded = self._with_retries(lambda: request.next_chunk(num_retries=0))
            except HttpError as error:
                if error.status_code in SESSION_GONE and request.resumable_uri:
                    raise PublishError("the upload's session expired, so it will start again.") from None
                raise
        return uploaded

    def _session_state(
        self, api: Any, http: Any, session: str, key: str, size: int | str = "*"
    ) -> Resource | int | None:
        """The video if it turns out to be up; or else the bytes that have arrived, or None if they have expired."""

        def ask() -> tuple[Any, bytes]:
            headers = {"Content-Range": f"bytes */{size}", "Content-Length": "0"}
            response, content = http.request(session, "PUT", headers=headers)
            if response.status not in (200, 201, 308, *SESSION_GONE):
                raise HttpError(response, content)
            return response, content

        response, content = self._with_retries(ask)
        if response.status in SESSION_GONE:
            return self._among_uploads(api, key)
        if response.status != 308:
            return dict(json.loads(content))
        return int(response["range"].rpartition("-")[2]) + 1 if "range" in response else 0

    def _among_uploads(self, api: Any, key: str) -> Resource | None:
        """An expired session may have been complete, so look for the video before sending it again."""
        uploads = self._channel(api)["contentDetails"]["relatedPlaylists"]["uploads"]
        for item in self._items(api, part="snippet,status", playlistId=uploads, maxResults=50):
            if signature(key) in item["snippet"]["description"]:
                return {"id": item["snippet"]["resourceId"]["videoId"], "status": item["status"]}
        return None

    def _channel(self, api: Any) -> Resource:
        channels = self._with_retries(api.channels().list(part="snippet,contentDetails", mine=True).execute)
        if not channels.get("items"):
            raise RefusedError("this Google account has no channel. Create one at youtube.com.")
        return dict(channels["items"][0])

    def _items(self, api: Any, **query: object) -> list[Resource]:
        return list(self._unless_missing(api.playlistItems().list(**query)).get("items", ()))

    def _unless_missing(self, request: Any) -> Resource:
        """Empty for a 404, as for a video that is deleted already, or a channel with no uploads yet."""
        try:
            return dict(self._with_retries(request.execute) or {})
        except HttpError as error:
            if error.status_code != 404:
                raise
        return {}

    def _receipt(self, uploaded: Resource) -> dict[str, str]:
        """It goes by the status that came back, which need not be the one that was asked for."""
        status, link = uploaded.get("status", {}), _link(uploaded["id"])
        privacy, outcome = status.get("privacyStatus", self.privacy), status.get("uploadStatus")
        if outcome in ("failed", "rejected"):
            reason = status.get("failureReason") or status.get("rejectionReason") or "no reason given"
            return {"id": uploaded["id"], "note": NOT_PLAYABLE.format(link=link, status=outcome, reason=reason)}
        note = "" if privacy == self.privacy else NOT_AS_ASKED.format(link=link, privacy=privacy, asked=self.privacy)
        return {"id": uploaded["id"], "link": "" if privacy == "private" else link, "note": note}

    def _finish(self, api: Any, video: Video, receipts: Receipts) -> None:
        """Set the thumbnail and the playlist. A refusal of either is noted, and does not fail the upload."""
        receipt = receipts.get(video.key)
        notes = [receipt.get("note", "")]
        extras = {
            "The thumbnail was refused ({}). YouTube takes them only from verified accounts.": self._set_thumbnail,
            "The playlist refused the video ({}). Check `playlist` under [youtube].": self._add_to_playlist,
        }
        for note, extra in extras.items():
            try:
                extra(api, video, receipt["id"])
            except HttpError as error:
                if not isinstance(publish_error(error), RefusedError) and reason_of(error) != "uploadRateLimitExceeded":
                    raise
                notes.append(note.format(reason_of(error)))
        receipts.put(video.key, {**receipt, "note": " ".join(filter(None, notes)), "finished": "yes"})

    def _set_thumbnail(self, api: Any, video: Video, video_id: str) -> None:
        if video.thumbnail and video.thumbnail.is_file():
            kind = "image/png" if video.thumbnail.suffix == ".png" else "image/jpeg"
            picture = MediaInMemoryUpload(video.thumbnail.read_bytes(), mimetype=kind)
            self._with_retries(api.thumbnails().set(videoId=video_id, media_body=picture).execute)

    def _add_to_playlist(self, api: Any, video: Video, video_id: str) -> None:
        def add_once() -> None:
            if not self._items(api, part="id", playlistId=self.playlist, videoId=video_id):
                snippet = {"playlistId": self.playlist, "resourceId": {"kind": "youtube#video", "videoId": video_id}}
                api.playlistItems().insert(part="snippet", body={"snippet": snippet}).execute()

        if self.playlist:
            self._with_retries(add_once)
