"""Videos, pictures and the stylesheet. Of the data folder, only files that a shown clip names are served."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import HTTPException, Request
from fastapi.responses import FileResponse, Response

from fragreel.services.gallery.branding import look_of
from fragreel.services.gallery.rendering import HEADERS, found, settings_of
from fragreel.services.store.catalogue.films import Catalogue, GalleryEntry
from fragreel.services.store.data_folder import DataFolder

CACHED = HEADERS | {"Cache-Control": "public, max-age=3600"}
CACHED_BY_VIEWER = {"Cache-Control": "private, max-age=3600", "X-Content-Type-Options": "nosniff"}
"""A proxy must not go on showing a clip that has been taken down."""


@dataclass(frozen=True)
class Media:
    catalogue: Catalogue
    data: DataFolder

    def routes(self) -> dict[str, Callable[..., Response]]:
        return {
            "/media/{key}.mp4": self.video,
            "/media/{key}.jpg": self.thumbnail,
            "/gallery.css": _branded("stylesheet", "text/css"),
            "/icon.svg": _branded("icon", "image/svg+xml"),
            "/logo.png": _branded("logo", "image/png"),
            "/poster.png": _branded("poster", "image/png"),
        }

    def video(self, key: str) -> FileResponse:
        entry = found(self.catalogue.clip(key))
        return self._file(entry, entry.clip.video, "video/mp4")

    def thumbnail(self, key: str) -> FileResponse:
        entry = found(self.catalogue.clip(key))
        return self._file(entry, entry.clip.thumbnail, "image/jpeg")

    def _file(self, entry: GalleryEntry, name: str, kind: str) -> FileResponse:
        folder = self.data.films(entry.folder).resolve()
        path = (folder / name).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            raise HTTPException(404)
        return FileResponse(path, media_type=kind, headers=CACHED_BY_VIEWER)


def _branded(part: str, kind: str) -> Callable[[Request], Response]:
    def branded(request: Request) -> Response:
        return Response(found(getattr(look_of(settings_of(request)), part)), media_type=kind, headers=CACHED)

    return branded
