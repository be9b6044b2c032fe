import re
from pathlib import Path

import pytest
from command import fragreel

from fragreel.core.errors import InputError
from fragreel.services.daemon.serving import check_token
from fragreel.services.settings.file import read_settings
from fragreel.services.settings.model import Address, Settings


@pytest.fixture
def read(tmp_path):
    def settings_from(text, encoding="utf-8", **options):
        (tmp_path / "fragreel.toml").write_bytes(text.encode(encoding))
        return read_settings(tmp_path / "fragreel.toml", **options)

    return settings_from


@pytest.fixture
def first_release():
    return Path(__file__).with_name("settings-1.toml").read_text(encoding="utf-8")


def test_settings_of_the_first_release_open_and_each_server_overrides_only_what_it_names(read, first_release, tmp_path):
    settings = read(first_release)
    ctf, duel = settings.server
    assert (settings.data, ctf.folders) == (tmp_path / "state", (tmp_path / "quake2/ctf/demos",))
    assert (ctf.gtv, settings.socket.token, ctf.films.size) == (Address("127.0.0.1", 27911), "open", (1920, 1080))
    assert [(one.films.videos, one.films.approve, one.films.least_score) for one in (ctf, duel)] == [
        (2, False, 4.5),
        (1, True, 4.5),
    ]
    assert [one.gallery.address for one in (ctf, duel)] == ["https://clips.example.org", "https://duel.example.org"]
    assert [bool(one.discord.webhook) for one in (ctf, duel)] == [True, False]
    assert (len(ctf.games), len(duel.games), duel.youtube.playlist) == (1, 2, "PL1")
    assert settings.profile("one since removed").films == settings.films


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text, "utf-8-sig"),
        (lambda text: text.replace("\n", "\r\n\r\n"), "utf-8"),
        (lambda text: text.replace(" = ", "\t=\t"), "utf-8"),
        (lambda text: re.sub(r"(?m)^[\w.\[]+", lambda key: key[0].upper().replace("_", "-"), text), "utf-8"),
        (lambda text: text.replace("false", '"no"').replace("high", "High"), "utf-8"),
        (lambda text: text.replace('["quake2"]', '"quake2"').replace("[[server]]", "[[servers]]"), "utf-8"),
    ],
)
def test_settings_as_people_save_them_mean_the_same(read, first_release, change, encoding):
    assert read(change(first_release), encoding) == read(first_release)


def test_a_servers_opt_outs_add_to_those_for_all(read):
    servers = '[[server]]\nname = "a"\nfilms.opt_out = ["Bo"]\n[[server]]\nname = "b"\nfilms.opt_out = []'
    settings = read(f'films.opt_out = "Shy"\n{servers}')
    assert [settings.profile(name).films.opt_out for name in ("a", "b", "gone")] == [
        ("Shy", "Bo"),
        ("Shy",),
        ("Shy", "Bo"),
    ]


def test_a_servers_added_and_skipped_patterns_join_those_for_all(read, tmp_path):
    [server] = read('add = "all"\nskip = "frag"\n[[server]]\nname = "a"\nadd = ["own"]\nskip = ["revenge"]').server
    assert (server.add, server.skip) == ((tmp_path / "all", tmp_path / "own"), ("frag", "revenge"))


def test_asking_for_a_number_of_videos_lifts_the_floor_of_quality(read):
    texts = "", "videos = 5", 'videos = 5\nleast_score = "auto"', "least_score = 4"
    assert [read(f"[films]\n{text}").films.least_score for text in texts] == [None, 0, None, 4]


def test_aliases_keep_the_spelling_of_names(read):
    aliases = read('[Aliases]\n"He-Man X" = "hm"\nColor = ["a", "b"]').aliases
    assert aliases == {"He-Man X": ("hm",), "Color": ("a", "b")}


def test_a_name_pasted_with_a_no_break_space_still_opts_out(read):
    assert read('films.opt_out = "He\u00a0Was Lag "').films.opt_out == ("He Was Lag",)


def test_the_manuals_example_is_valid(read, monkeypatch):
    manual = (Path(__file__).resolve().parents[3] / "docs/server.md").read_text(encoding="utf-8")
    for name in ("CTF", "DUEL"):
        monkeypatch.setenv(f"{name}_WEBHOOK", f"https://discord.example/{name}")
    servers = read(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]).server
    assert [(one.films.videos, one.discord.webhook[-4:]) for one in servers] == [(3, "/CTF"), (1, "DUEL")]


def test_secrets_come_from_the_environment_and_only_the_daemon_needs_them(read, monkeypatch):
    text = '[discord]\nwebhook = "${HOOK}"\n[socket]\ntoken = "$${HOOK} $5"'
    monkeypatch.delenv("HOOK", raising=False)
    with pytest.raises(InputError, match=r"fragreel.toml:2:1: the environment variable HOOK is not set"):
        read(text)
    assert read(text, secrets=False).discord.webhook == ""
    monkeypatch.setenv("HOOK", "https://discord.example/hush")
    settings = read(text)
    assert (settings.discord.webhook, settings.socket.token) == ("https://discord.example/hush", "${HOOK} $5")
    assert "hush" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[films]\nvidoes = 2", r':2:1: films.vidoes: there is no such setting here. Did you mean "videos"'),
        ("[films]\ngames = []", r":2:1: films.games: this belongs at the top"),
        ("[films]\nvideos = 0", r":2:1: films.videos: .* greater than or equal to 1"),
        ("[films]\nvideos = true", r":2:1: films.videos: give a number"),
        ("[films]\nleast_score = 4,5", r":2:16: .* no comma"),
        ('[films]\nsize = "721x480"', r":2:1: films.size: give two even numbers"),
        ('[[server]]\nname = "a"\n[[server]]\nname = "b"\n[server.films]\nfps = "x"', r":6:1: server.films.fps"),
        ('[[server]]\ngtv = "a:1"', r":1:3: server.name: this must be set"),
        ('[[server]]\nname = "a"\ngtv = "a:99999"', r":3:1: server.gtv: give a host and a port"),
        (f'[[server]]\nname = "a"\npassword = "{"f" * 64}"', r":3:1: server.password: .* only 63 characters"),
        ('[[server]]\nname = "a"\n[[server]]\nname = "A"', "two servers are named"),
        ('[[server]]\nname = "a"\ngallery.listen = 1', "share one gallery"),
        ('[[server]]\nname = "a"\nfolders = "fragreel-data/matches"', "is inside `data`"),
        ('games = "C:\\Quake2"', "single quotes"),
        ('games = "C:\\temp"', "single quotes"),
        ('[gallery]\naddress = "clips.example.org"', "starting with https://"),
        ('[weekly]\nat = "18:00"', ":2:1: weekly.at: give a day and a time"),
        ('[weekly]\nat = "Sunday 25:00"', ":2:1: weekly.at: give a day and a time"),
        ('[weekly]\ntimezone = "Europe/Berlim"', ':2:1: weekly.timezone: .* Did you mean "Europe/Berlin"'),
        ('[community]\ncolour = "orange"', ':2:1: community.colour: .* such as "#ff8800"'),
        ('[gallery]\nproxies = "proxy.lan"', ":2:1: gallery.proxies: give an address or a network"),
        ("[films]\nleast_score = true", ":2:1: films.least_score: give a number"),
        ("films = 3", "should be a section"),
        ("Data = 'a'\ndata = 'b'", "set twice"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("version = 2\nnew_thing = '${UNSET_THING}'", r":1:1: this was written by a newer Fragreel"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_remedy(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        '[discord]\nwebhook = "hush"',
        "[discord]\nwebhook = https://hush",
        '[discord]\nwebhook = "https://discord.example:hush/api"',
        '[alerts]\nwebhook = "hush"',
        '[socket]\ntokn = "hush"',
        *(f'[jobs]\nredis = "redis://{user}@cache:6379/0"' for user in (":hush/x", "me:hush#x", ":hush?x", ":[hush]")),
        '[jobs]\nredis = "redis://hush:123/x@cache"',
    ],
)
def test_an_error_never_shows_any_part_of_a_secret(read, text):
    with pytest.raises(InputError, match=":2:") as caught:
        read(text)
    assert "hush" not in str(caught.value)


def test_the_socket_is_on_loopback_and_needs_a_token_anywhere_else(read):
    assert read("").socket.listen.is_loopback
    assert read("").gallery.listen.is_loopback
    check_token(read('[socket]\nlisten = "[::1]:9"'))
    check_token(read('[socket]\nlisten = "0.0.0.0:9"\ntoken = "a"'))
    with pytest.raises(InputError, match="needs a `token`"):
        check_token(read('[socket]\nlisten = "0.0.0.0:9"'))


def test_init_writes_every_setting_with_its_true_default_and_overwrites_nothing(tmp_path, read):
    path, game = tmp_path / "fragreel.toml", tmp_path / 'Mes "jeux" é'
    assert fragreel("init", "-c", path, "-g", game, "--watch", game / "demos", "--gtv", "127.0.0.1").status == 0
    text, written = path.read_text(encoding="utf-8"), read_settings(path)
    [server] = written.server
    assert (server.games, server.folders, str(server.gtv)) == ((game,), (game / "demos",), "127.0.0.1:27910")
    again = fragreel("init", "-c", path)
    assert (again.status, path.read_text(encoding="utf-8")) == (2, text)

    uncommented = re.sub(r"(?m)^# (\w+ = )", r"\1", text)
    assert read(uncommented) == written
    sections = [value for _, value in written if hasattr(type(value), "model_fields")]
    keys = {key for model in (Settings, type(server), *map(type, sections)) for key in model.model_fields}
    assert keys == set(re.findall(r"(?m)^\[*(\w+)", uncommented))


def test_an_error_in_a_table_quotes_the_key_as_it_was_typed(read):
    with pytest.raises(InputError, match=r"gallery\.folder: there is no such setting"):
        read('[gallery]\nfolder = "x"\n')
