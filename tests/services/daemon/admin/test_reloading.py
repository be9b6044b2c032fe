"""Settings change while the daemon runs, and what cannot be used changes nothing."""

import logging
import signal
import threading

import pytest
from daemon_rig import FRAGREEL
from gtv_standin import GtvStandIn
from timelines import events_xml
from waiting import free_port, until

from fragreel.core.errors import InputError
from fragreel.services.daemon import serving
from fragreel.services.daemon.matches.logged import read_journal, read_narratives
from fragreel.services.daemon.serving import Daemon
from fragreel.services.settings import watch as watching
from fragreel.services.settings.watch import SettingsWatch


@pytest.fixture
def reloads(rig, monkeypatch, caplog):
    """Saves some text, if any, and returns the settings that a watch then hands on."""
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0)
    caplog.set_level(logging.INFO, "fragreel")
    rig.set({}, {"name": "ctf", "folders": "demos", "films.fps": 25, "films.opt_out": ["Shy"]})

    def poll(text=None):
        if text is not None:
            rig.config.write_text(text)
        poll.watch.poll((used := []).append)
        return used

    poll.watch, poll.text = SettingsWatch(rig.config), rig.config.read_text()
    return poll


def test_a_saved_file_is_used_once_it_has_been_left_alone(reloads, monkeypatch):
    assert reloads() == []
    monkeypatch.setattr(watching, "QUIET_SECONDS", 9999)
    assert reloads(reloads.text.replace("Shy", "Bo")) == []
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0)
    assert [settings.server[0].films.opt_out for settings in (*reloads(), *reloads())] == [("Bo",)]


@pytest.mark.parametrize(
    ("cut", "why"),
    [
        (lambda text: text.replace("fps = 25", "fps = fast"), "fragreel.toml:"),
        (lambda text: text[:-5], "fragreel.toml:"),
        (lambda text: "", "it is empty"),
        (lambda text: text[: text.index("fps = 25") + 7], "middle of a line"),
        (lambda text: text[: text.index("[[server]]")], "no [[server]]"),
    ],
)
def test_a_bad_or_half_written_file_leaves_the_old_settings_and_says_why_once(reloads, caplog, monkeypatch, cut, why):
    monkeypatch.setattr(watching, "SHORTENED_SECONDS", 0)
    assert (reloads(cut(reloads.text)), reloads(), reloads.watch.settings.server[0].films.opt_out) == ([], [], ("Shy",))
    assert (why in caplog.text, caplog.text.count("the old ones stay in use")) == (True, 1)
    assert len(reloads(reloads.text)) == 1


def test_a_file_that_lacks_its_last_lines_is_given_longer_unless_a_signal_vouches_for_it(reloads):
    assert reloads(reloads.text[: reloads.text.index("films.opt_out")]) == []
    reloads.watch.ask()
    assert [settings.server[0].films.opt_out for settings in reloads()] == [()]


def test_a_file_that_has_gone_leaves_the_old_settings(rig, reloads, caplog):
    rig.config.unlink()
    assert (reloads(), "no such file" in caplog.text) == ([], True)


def test_what_needs_a_restart_is_named_and_stays_while_the_rest_changes(rig, reloads, caplog):
    old = rig.settings
    rig.set({"data": "elsewhere", "gallery.listen": free_port(), "films.videos": 7})
    [new] = reloads()
    assert (new.data, new.gallery.listen, new.films.videos) == (old.data, old.gallery.listen, 7)
    assert "Only a restart can change `data` or `gallery.listen`." in caplog.text


def test_a_changed_pattern_file_counts_as_a_change(rig, reloads):
    (rig.root / "frag.pattern").write_text("(pattern other (kill))")
    assert len(reloads()) == 1


def test_servers_folders_opt_outs_and_destinations_take_effect(rig, discord, duel):
    rig.set({"jobs.settle_seconds": 9999})
    rig.add_filmed("a", "Shy's", players=("Shy",))
    (rig.root / "more").mkdir()
    with Daemon(rig.settings) as daemon:
        rig.until(rig.shown)
        servers = {"name": "ctf", "folders": "demos"}, {"name": "duel", "folders": "more"}
        rig.set({"films.opt_out": "Coy", "aliases.Coy": "Shy", "discord.webhook": discord.webhook}, *servers)
        rig.set({"gallery.title": "Our clips"})
        daemon.reload(rig.settings)
        assert (rig.shown(), "Our clips" in rig.get("/").text, rig.is_healthy()) == ([], True, True)
        (rig.root / "more/a.mvd2").write_bytes(duel([3], 5).demo())
        rig.add_filmed("b", "Ana's")
        rig.until(lambda: discord.messages and rig.jobs("server = 'duel'"))
        rig.set({"films.opt_out": []})
        daemon.reload(rig.settings)
        assert sorted(rig.shown()) == ["Ana's", "Shy's"]


@pytest.mark.parametrize("mistake", [{"skip": "farg"}, {"films.style": "none"}, {"community.logo": "frag.pattern"}])
def test_a_mistake_in_what_the_settings_name_changes_nothing(rig, mistake):
    rig.add_filmed("a", "Ana's")
    with Daemon(old := rig.settings) as daemon:
        rig.until(rig.shown)
        rig.set({"films.opt_out": "Ana", **mistake})
        with pytest.raises(InputError):
            daemon.reload(rig.settings)
        assert (daemon.settings, rig.shown()) == (old, ["Ana's"])


def test_a_live_match_goes_on_through_a_rename_while_other_streams_start_and_stop(rig, opening, monkeypatch):
    monkeypatch.setattr(serving, "RECOVERY_SECONDS", 0.05)
    renamed = threading.Event()
    rig.callback(renamed.set)
    script = [*opening.messages[:50], renamed.wait, *opening.messages[50:], None]
    kept, old, new = (rig.enter_context(GtvStandIn(*scripts)) for scripts in ([script], [], []))
    rig.set({"jobs.settle_seconds": 9999}, {"name": "ctf", "gtv": kept.address}, {"name": "old", "gtv": old.address})
    with Daemon(rig.settings) as daemon:
        until(lambda: daemon.vitals().events)
        rig.set({}, {"name": "flags", "gtv": kept.address}, {"name": "new", "gtv": new.address})
        daemon.reload(rig.settings)
        until(lambda: daemon.vitals().streams == {"flags": True, "new": True})
        assert kept.connections == 1
        renamed.set()
        [job] = rig.until(lambda: rig.jobs("step NOT IN ('fetch')"))
    assert (job.server, (rig.data.job(job.key) / job.demo).read_bytes()) == ("flags", opening.path.read_bytes())


def test_the_socket_takes_new_patterns_servers_and_its_token(rig, opening):
    rig.set({"jobs.settle_seconds": 9999})
    (rig.root / "extra.pattern").write_text("(pattern extra (kill))")
    (log := rig.root / "log.xml").write_text(events_xml(opening.events))
    with Daemon(rig.settings) as daemon:
        rig.set({"socket.token": "new"}, {"name": "duel", "add": "extra.pattern", "skip": "frag"})
        daemon.reload(rig.settings)
        assert rig.run("send", log, "--token", "old").status != 0
        assert rig.run("send", log, "--server", "duel").status == 0
    [job] = rig.jobs()
    folder = rig.data.job(job.key)
    assert {one.pattern for one in read_narratives(folder, read_journal(folder))} == {"extra"}


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has none")
def test_serve_reloads_when_the_file_is_saved_and_on_sighup(rig):
    daemon, log = rig.start(*FRAGREEL, "serve"), rig.root / "fragreel.log"
    rig.until(rig.is_healthy)
    rig.set({"gallery.title": "Our clips"})
    rig.until(lambda: "Reloaded" in log.read_text())
    daemon.send_signal(signal.SIGHUP)
    rig.until(lambda: log.read_text().count("Reloaded") == 2)
    assert "Our clips" in rig.get("/").text
