"""What an admin can set. `fragreel.toml` beside this file says what each setting means."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from fragreel.core.brands import Brand
from fragreel.core.errors import InputError, did_you_mean
from fragreel.quake2.protocol.gtv import MAX_PASSWORD
from fragreel.services.base.sizes import parse_size
from fragreel.services.settings.schedule import WeeklyTime, parse_weekly_time, zone_named

VERSION = 1
GAME_PORT, SOCKET_PORT, GALLERY_PORT = 27910, 27999, 8080
UNNAMED = "default"
"""The server that a socket's games belong to when they name none, and there is not just one."""


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def reachable(self) -> "Address":
        """Where a program on this machine finds what listens here."""
        return Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host), self.port)


def parse_address(given: object, port: int) -> Address:
    """From `host:port`, `[v6]:port`, a host alone, or a port alone, which is on loopback."""
    text = str(given).strip().lower()
    text = f"127.0.0.1:{text}" if text.isdigit() else text
    found = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|((?:[\w-]{1,63}\.)*[\w-]{1,63}))(?::([0-9]{1,5}))?", text, re.ASCII)
    if not found or isinstance(given, bool) or int(found[3] or port) > 65535:
        raise ValueError(f'give a host and a port, such as "127.0.0.1:{port}"')
    return Address(found[1] or found[2], int(found[3] or port))


def _address(port: int) -> PlainValidator:
    return PlainValidator(lambda given: None if given == "" else parse_address(given, port))


def _path(given: object, info: ValidationInfo) -> Path:
    if not isinstance(given, str) or not given.strip():
        raise ValueError("give a path in quotes")
    if re.search(r"[\x00-\x1f]", given):
        raise ValueError("a backslash in double quotes is an escape. Put the path in single quotes")
    try:
        return Path((info.context or {}).get("folder", "."), Path(given.strip()).expanduser()).resolve()
    except RuntimeError as error:
        raise ValueError(str(error)) from None


def _url(*schemes: str) -> AfterValidator:
    def check(given: str) -> str:
        """The address may hold a secret, so no message repeats any part of it."""
        try:
            parts = urlsplit(given)
            is_whole = parts.scheme in schemes and parts.hostname and parts.port != 0 and " " not in given
        except ValueError:
            is_whole = False
        has_password = given.startswith("redis") and "@" in given
        if has_password and (not is_whole or "@" in parts.path + parts.query + parts.fragment):
            raise ValueError("in a password, write / as %2F, # as %23, ? as %3F, [ as %5B, ] as %5D and a space as %20")
        if given and not is_whole:
            raise ValueError(f"give a whole address, starting with {schemes[0]}://")
        return given.rstrip("/")

    return AfterValidator(check)


def _size(given: object) -> object:
    try:
        return parse_size("x".join(map(str, given)) if isinstance(given, list | tuple) else str(given))
    except InputError:
        raise ValueError('give two even numbers, such as "1280x720"') from None


def _password(given: str) -> str:
    if len(given.encode(errors="replace")) > MAX_PASSWORD:
        raise ValueError(f"a Q2PRO server reads only {MAX_PASSWORD} characters of it. Shorten this and sv_mvd_password")
    return given


def _colour(given: str) -> str:
    try:
        return Brand(colour=given if given.startswith("#") else f"#{given}").colour or "" if given else ""
    except InputError:
        raise ValueError('write it as red, green and blue, such as "#ff8800"') from None


def _network(given: str) -> str:
    try:
        ipaddress.ip_network(given)
    except ValueError:
        raise ValueError('give an address or a network, such as "10.0.0.7" or "172.16.0.0/12"') from None
    return given


_one_or_many = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
_any_case = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)
_flag_as_word = BeforeValidator(lambda given: ("never", "always")[given] if isinstance(given, bool) else given)
LocalPath = Annotated[Path, PlainValidator(_path)]
LocalPaths = Annotated[tuple[LocalPath, ...], _one_or_many]
OptionalPath = Annotated[LocalPath | None, BeforeValidator(lambda given: given or None)]
Name = Annotated[str, AfterValidator(lambda word: word.replace("\u00a0", " "))]
Words = Annotated[tuple[Name, ...], _one_or_many]
WebAddress = Annotated[str, _url("https", "http")]
Seconds = Annotated[float, Field(ge=0, le=1e7)]
_NUMBERS = (int, float, float | None)


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _no_flag_for_a_number(cls, given: object, info: ValidationInfo) -> object:
        if isinstance(given, bool) and cls.model_fields[str(info.field_name)].annotation in _NUMBERS:
            raise ValueError("give a number")
        return given


class Films(Section):
    videos: int = Field(default=3, ge=1, le=25)
    least_score: Annotated[float | None, BeforeValidator(lambda given: None if given == "auto" else given)] = None
    opt_out: Words = ()
    approve: bool = False
    reel: bool = False
    recap: Annotated[Literal["auto", "always", "never"], _any_case, _flag_as_word] = "auto"
    size: Annotated[tuple[int, int], BeforeValidator(_size)] = (1280, 720)
    fps: int = Field(default=30, ge=1, le=120)
    quality: Annotated[Literal["draft", "default", "high"], _any_case] = "default"
    style: Annotated[str, _any_case] = ""

    @model_validator(mode="before")
    @classmethod
    def _no_floor_under_a_number_of_videos(cls, given: object) -> object:
        """As with `--top`. A `least_score` of None is the usual floor of quality."""
        return {"least_score": 0.0} | given if isinstance(given, dict) and "videos" in given else given


class Gallery(Section):
    enabled: bool = True
    address: WebAddress = ""
    listen: Annotated[Address | None, _address(GALLERY_PORT)] = Address("127.0.0.1", GALLERY_PORT)
    title: str = "Fragreel"
    proxies: Annotated[tuple[Annotated[str, AfterValidator(_network)], ...], _one_or_many] = ("127.0.0.1", "::1")


class Community(Section):
    name: str = Field(default="", max_length=60)
    logo: OptionalPath = None
    colour: Annotated[str, AfterValidator(_colour)] = ""


class Requests(Section):
    enabled: bool = False
    per_visitor: int = Field(default=3, ge=1)
    per_hour: int = Field(default=20, ge=1)
    waiting: int = Field(default=20, ge=1)


class Weekly(Section):
    at: Annotated[WeeklyTime | None, PlainValidator(parse_weekly_time)] = None
    timezone: Annotated[str, AfterValidator(zone_named)] = ""
    videos: int = Field(default=5, ge=2, le=25)


class Discord(Section):
    webhook: WebAddress = Field(default="", repr=False)
    file_megabytes: float = Field(default=10.0, ge=0)


class YouTube(Section):
    login: OptionalPath = None
    privacy: Annotated[Literal["unlisted", "public", "private"], _any_case] = "unlisted"
    playlist: str = ""
    tags: Words = ()
    endpoint: WebAddress = ""


class Socket(Section):
    listen: Annotated[Address | None, _address(SOCKET_PORT)] = Address("127.0.0.1", SOCKET_PORT)
    token: str = Field(default="", repr=False)


class Jobs(Section):
    redis: Annotated[str, _url("redis", "rediss")] = Field(default="", repr=False)
    at_once: int = Field(default=1, ge=1, le=64)
    niceness: int = Field(default=19, ge=0, le=19)
    backlog: int = Field(default=50, ge=1)
    disk_gigabytes: float = Field(default=20.0, gt=0)
    quiet_seconds: Seconds = 15.0
    settle_seconds: Seconds = 30.0
    patience_seconds: Seconds = 900.0
    retry_seconds: Seconds = 30.0
    deadline_seconds: Seconds = 172_800.0
    render_seconds: Seconds = 3600.0
    lease_seconds: float = Field(default=90.0, ge=1)


class Alerts(Section):
    webhook: WebAddress = Field(default="", repr=False)
    failures: int = Field(default=3, ge=1)
    free_gigabytes: float = Field(default=1.0, ge=0)


class Profile(Section):
    """The settings that can differ by server."""

    games: LocalPaths = ()
    patterns: LocalPaths = ()
    add: LocalPaths = ()
    skip: Words = ()
    series: OptionalPath = None
    films: Films = Films()
    gallery: Gallery = Gallery()
    discord: Discord = Discord()
    youtube: YouTube = YouTube()
    requests: Requests = Requests()
    weekly: Weekly = Weekly()


class Server(Profile):
    name: str = Field(min_length=1, max_length=60)
    gtv: Annotated[Address | None, _address(GAME_PORT)] = None
    password: Annotated[str, AfterValidator(_password)] = Field(default="", repr=False)
    folders: LocalPaths = ()
    backfill: bool = False


class Settings(Profile):
    """The whole file. Each of `server` already holds the top-level values that it does not override,
    and the top-level `add`, `skip` and opt-outs beside its own."""

    version: int = VERSION
    data: LocalPath = Field(default="fragreel-data", validate_default=True)
    socket: Socket = Socket()
    jobs: Jobs = Jobs()
    alerts: Alerts = Alerts()
    community: Community = Community()
    aliases: dict[Annotated[Name, Field(min_length=1)], Words] = {}
    server: tuple[Server, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = [server.name.casefold() for server in self.server]
        for server in self.server:
            if names.count(server.name.casefold()) > 1:
                raise ValueError(f'two servers are named "{server.name}". Give each its own name')
            for key in ("listen", "title", "proxies"):
                if getattr(server.gallery, key) != getattr(self.gallery, key):
                    raise ValueError(f"all servers share one gallery. Set its `{key}` under [gallery]")
            for folder in server.folders:
                if folder.is_relative_to(self.data):
                    raise ValueError(f"{folder} is inside `data`, where old files are removed. Move one of them")
        return self

    def profile(self, name: str) -> Server:
        """A server's settings. One that is not listed, or no longer, gets the top-level ones, and every
        server's folders and opt-outs."""
        for server in self.server:
            if server.name.casefold() == name.casefold():
                return server
        folders = tuple(folder for server in self.server for folder in server.folders)
        shared = {key: getattr(self, key) for key in Profile.model_fields}
        opt_out = tuple(dict.fromkeys(name for one in (self, *self.server) for name in one.films.opt_out))
        shared["films"] = self.films.model_copy(update={"opt_out": opt_out})
        return Server.model_construct(name=name, folders=folders, **shared)

    def lists(self, name: str) -> bool:
        """Whether a job's server is still here, so that we know what it allows."""
        return name == UNNAMED or any(server.name.casefold() == name.casefold() for server in self.server)

    def servers_watching(self, path: Path) -> list[str]:
        """Those that watch the deepest of the watched folders that `path` is in."""
        owners = ([one.name for one in self.server if folder in one.folders] for folder in path.parents)
        return next(filter(None, owners), [])

    def server_named(self, name: str) -> str:
        """The server that a command or a socket's hello means by `name`, which may be empty."""
        names = [server.name for server in self.server]
        if not name:
            return names[0] if len(names) == 1 else UNNAMED
        if not self.lists(name):
            raise InputError(f"no [[server]] is named {name[:60]!r}.{did_you_mean(name[:60], names)}")
        return self.profile(name).name


def worded_for_admins(message: str) -> str:
    """A message about game files, with the setting in place of the command line's flag."""
    return message.replace("with -g", "under `games` in the settings")
