"""The studio's page and the calls that it makes. A cut travels as JSON, with the file's keys."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, FastAPI, HTTPException, Query, Request
from fastapi import Path as InPath
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException as AnyHTTPException

from fragreel.core.errors import FragreelError, InputError
from fragreel.services.pipeline.cuts.cutfile import CutFile
from fragreel.services.pipeline.cuts.filming import options_for
from fragreel.services.pipeline.cuts.model import Clip, Cut, FilmSettings
from fragreel.services.pipeline.filming.report import failure_of
from fragreel.services.studio.access import Access, OutsideError, files_of, name_of
from fragreel.services.studio.document import ConflictError, CutDocument, Revision
from fragreel.services.studio.exports import Exporter, ExportTask
from fragreel.services.studio.library import DemoLibrary, Filters, Json, as_json
from fragreel.services.studio.previews import Previewer, Video
from fragreel.services.studio.songs import keep_song, songs_in

STATIC = Path(__file__).parent / "static"
_CHUNK, _WAIT = 1 << 20, 0.02
Digest = Annotated[str, InPath(pattern="^[0-9a-f]+$")]


class ClipInCut(Cut):
    """A cut, up to the clip in question."""

    clips: Annotated[tuple[Clip, ...], Field(min_length=1)] = Field(alias="clip")


class StoryRequest(BaseModel):
    demo: Path
    pattern: str
    events: list[int]
    film: FilmSettings = FilmSettings()
    to_watch: bool = False


class Moment(BaseModel):
    demo: Path
    player: str | None = None
    start: float = Field(alias="from")
    end: float = Field(alias="to")


def _cut_routes(document: CutDocument, access: Access) -> APIRouter:
    api = APIRouter()

    def told(now: Revision) -> Json:
        return {"revision": now.name, "cut": as_json(now.cut), "problem": now.problem, "file": str(document.path)}

    @api.get("/cut")
    def read(known: str | None = None) -> Json:
        return {"revision": known} if (now := document.read()).name == known else told(now)

    @api.put("/cut")
    def save(revision: Annotated[str, Body()], cut: Cut) -> Json:
        """A file that a person wrote into the cut stays there, even if the studio may not read it."""
        try:
            for path in set(files_of(cut)) - document.files_named:
                access.checked(path)
            return {"revision": document.save(cut, revision).name}
        except ConflictError:
            now = document.read()  # the same edit may have been saved already, and its answer lost
            return {"revision": now.name} if now.cut == cut and not now.problem else told(now) | {"conflict": True}

    return api


def _library_routes(library: DemoLibrary, previewer: Previewer, access: Access) -> APIRouter:
    api = APIRouter()

    @api.get("/library")
    def cards(filters: Annotated[Filters, Query()]) -> Json:
        return library.overview() | library.cards(filters)

    @api.get("/marks")
    def marks(demo: Path) -> Json | None:
        return library.marks(access.checked(demo))

    @api.post("/story")
    def story(asked: StoryRequest) -> Json:
        found = library.story(access.checked(asked.demo), asked.events, asked.pattern)
        return as_json(previewer.story_clip(Cut(film=asked.film), asked.demo, found, to_watch=asked.to_watch))

    @api.post("/pictures")
    def pictures(wanted: list[Moment]) -> dict[int, str | None]:
        return previewer.pictures([(one.demo, one.player, one.start, one.end) for one in wanted])

    @api.get("/stills/{name}")
    def still(name: Digest) -> FileResponse:
        return _file(previewer.stills / f"{name}.jpg", headers={"cache-control": "private, max-age=86400"})

    return api


def _preview_routes(previewer: Previewer) -> APIRouter:
    api = APIRouter()

    def video_named(name: str) -> Video:
        if name not in previewer.videos:
            raise HTTPException(404, "That preview is gone.")
        return previewer.videos[name]

    @api.post("/layout")
    def layout(cut: Cut) -> Json:
        return previewer.layout(cut)

    @api.post("/measure")
    def measure(cut: ClipInCut) -> Json:
        return {"duration": previewer.duration(cut)}

    @api.post("/preview")
    def preview(cut: ClipInCut) -> Json:
        return previewer.preview(cut)

    @api.post("/angles/{shot}")
    def angles(shot: int, cut: ClipInCut) -> Json:
        return previewer.angles(cut, shot)

    @api.get("/videos/{name}")
    def growing(name: Digest) -> StreamingResponse:
        video = video_named(name)

        async def chunks() -> AsyncIterator[bytes]:
            with video.path.open("rb") as file:
                while True:
                    is_whole = video.done.done()
                    if chunk := file.read(_CHUNK):
                        yield chunk
                    elif is_whole:
                        return
                    else:
                        await asyncio.sleep(_WAIT)

        return StreamingResponse(chunks(), media_type="video/mp4")

    @api.get("/videos/{name}/outcome")
    def outcome(name: Digest) -> None:
        video_named(name).done.result()

    return api


def _song_routes(access: Access, previewer: Previewer) -> APIRouter:
    api = APIRouter()

    @api.get("/songs")
    def listed() -> list[Path]:
        return songs_in(access)

    @api.post("/songs")
    async def upload(name: str, request: Request) -> Json:
        return {"file": await keep_song(access, name, request.stream())}

    @api.get("/song/facts")
    def facts(file: Path) -> Json:
        heard = previewer.listener.heard(access.checked(file))
        return {"duration": heard.pulse.seconds, "tempo": heard.tempo, "peaks": heard.peaks, "remark": heard.remark}

    @api.get("/song")
    def song(file: Path) -> FileResponse:
        """Only what has been heard to be sound, and never as anything that a browser would run."""
        previewer.listener.heard(path := access.checked(file))
        kind = mimetypes.guess_type(path)[0] or ""
        return _file(path, media_type=kind if kind.startswith("audio/") else "application/octet-stream")

    return api


def _export_routes(
    document: CutDocument, access: Access, exporter: Exporter, games: Sequence[Path], out: Path
) -> APIRouter:
    api = APIRouter()

    @api.get("/export")
    def status() -> Json:
        now = exporter.status
        if now.path and now.path.is_file():
            return asdict(now) | {"bytes": now.path.stat().st_size, "video": f"/api/export/video?of={now.revision}"}
        return {"state": "none"} if now.path else asdict(now)

    @api.post("/export")
    def start(revision: Annotated[str, Body(embed=True)]) -> Json:
        if (now := document.read()).name != revision or now.problem:
            raise InputError("The cut has just been changed elsewhere. Look it over, and export again.")
        access.check(now.cut)
        folder = out / name_of(document.path) / "{}x{}".format(*options_for(now.cut).size)
        exporter.start(ExportTask(CutFile(document.path, now.text, now.cut), tuple(games), folder), revision)
        return status()

    @api.delete("/export")
    def cancel() -> Json:
        exporter.cancel()
        return status()

    @api.get("/export/video")
    def video() -> FileResponse:
        if (now := exporter.status).path is None or now.size is None:
            raise HTTPException(404, "Nothing has been exported.")
        return _file(now.path, filename=f"{name_of(document.path)}-{now.size[0]}x{now.size[1]}.mp4")

    return api


def _page_routes() -> APIRouter:
    page = APIRouter()

    @page.get("/")
    def index() -> FileResponse:
        return _file(STATIC / "index.html")

    @page.get("/icon.svg")
    def icon() -> FileResponse:
        return _file(STATIC.parents[1] / "gallery/static/icon.svg")

    @page.get("/fonts/{face}.ttf")
    def font(face: Literal["Medium", "SemiBold", "ExtraBoldItalic"]) -> FileResponse:
        """The captions' own."""
        return _file(
            Path(str(resources.files("fontpkg_barlow_semi_condensed")), f"files/BarlowSemiCondensed-{face}.ttf")
        )

    return page


def _file(path: Path, **options: Any) -> FileResponse:
    if not path.is_file():
        raise HTTPException(404, "There is no such file.")
    return FileResponse(path, **options)


def _refusal(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, AnyHTTPException):
        return JSONResponse({"message": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"message": f"{first['loc'][-1]}: {first['msg'].removeprefix('Value error, ')}."}, 422)
    status = 403 if isinstance(error, OutsideError) else 422 if isinstance(error, InputError) else 503
    return JSONResponse({"message": failure_of("", error).reason}, status)


def studio_app(
    document: CutDocument,
    access: Access,
    library: DemoLibrary,
    previewer: Previewer,
    exporter: Exporter,
    games: Sequence[Path],
    out: Path,
) -> FastAPI:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then do not load
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.include_router(_page_routes())
    app.mount("/static", StaticFiles(directory=STATIC))
    for routes in (
        _cut_routes(document, access),
        _library_routes(library, previewer, access),
        _preview_routes(previewer),
        _song_routes(access, previewer),
        _export_routes(document, access, exporter, games, out),
    ):
        app.include_router(routes, prefix="/api")
    for kind in (FragreelError, OSError, AnyHTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    return app
