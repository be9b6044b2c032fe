"""The admin's webhook hears of each lasting trouble once."""

import shutil
import time

import pytest
from discord_standin import DiscordStandIn
from waiting import until
from web_standin import Reply

from fragreel.services.daemon import serving
from fragreel.services.daemon.jobs.alerts import AlertSender
from fragreel.services.daemon.jobs.worker_pool import NO_WORKER
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.store.data_folder import GIGABYTE


@pytest.fixture
def hook(rig):
    hook = rig.enter_context(DiscordStandIn())
    rig.set({"alerts.webhook": hook.webhook, "alerts.free_gigabytes": 0})
    return hook


@pytest.fixture
def told(rig, hook):
    """All that has been told after one more check, by a daemon that has just been restarted."""

    def check(**vitals):
        AlertSender(rig.store).check(rig.settings, **vitals)
        return [message["text"] for message in hook.messages]

    return check


def test_filming_that_keeps_failing_is_told_once_and_again_only_after_it_has_worked(rig, bench, crew, told):
    def fail_matches(count):
        bench.film = lambda _: Result(error="There is no map @everyone.", permanent=True)
        return [len(crew.play() and told()) for _ in range(count)]

    assert fail_matches(4) == [0, 0, 1, 1]
    assert "filming keeps failing. Job 3 (ctf): There is no map @\u200beveryone." in told()[0]
    rig.run("jobs", "retry", "--failed")
    assert (len(told()), fail_matches(1)) == (1, [1])
    bench.film = crew
    assert (crew.play()[-1], len(told())) == ("done", 1)
    assert fail_matches(3) == [1, 1, 2]


def test_one_server_that_cannot_publish_is_told_of_once_though_another_can(rig, bench, discord, told, hook):
    rig.set({}, {"name": "ctf", "discord.webhook": f"{discord.url}/api/webhooks/2/hush"}, {"name": "duel"})
    bench.restart()
    for key, server in zip("abcd", ("ctf", "duel") * 2, strict=True):
        rig.add_filmed(key, "A frag", server=server)
        bench.settle()
        [text] = told()
    assert "publishing keeps failing. Job 1 (ctf): Discord: the webhook is wrong" in text
    assert (hook.messages[0]["allowed_mentions"], "hush" in str(hook.messages)) == ({"parse": []}, False)


@pytest.mark.parametrize(("failures", "alerts"), [(2, 0), (3, 1)])
def test_a_failure_that_passes_is_not_told(rig, told, failures, alerts):
    rig.add_filmed("a", "A frag", failures=failures)
    assert len(told()) == alerts


@pytest.mark.parametrize(
    ("waited", "file", "alerts"), [(60, "order.json", 0), (1000, "order.json", 1), (1000, "claim", 0)]
)
def test_a_long_wait_for_a_worker_is_told_unless_they_are_busy(rig, told, waited, file, alerts):
    (rig.data.orders / "other").mkdir(parents=True)
    (rig.data.orders / "other" / file).touch()
    rig.add_filmed("a", step="film", reason=NO_WORKER, waiting_since=time.time() - waited)
    assert len(told()) == alerts


def test_a_disk_that_hovers_at_the_mark_is_told_of_once(rig, told, monkeypatch):
    rig.set({"alerts.free_gigabytes": 1})
    usage, counts = shutil.disk_usage(rig.root), []
    for free in (5, 0.9, 1.1, 0.8, 5, 0.5):
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free: usage._replace(free=free * GIGABYTE))
        counts.append(len(told()))
    assert (counts, told()[0]) == ([0, 1, 1, 1, 1, 2], "Fragreel: the disk is running low, with 0.9 GB free.")


def test_an_alert_that_is_refused_is_sent_again_and_the_log_keeps_the_address_secret(rig, hook, told, caplog):
    hook.faults["post"] = [Reply(500)]
    assert [len(told(is_out_of_room=True)) for _ in range(3)] == [0, 1, 1]
    assert ("it answered 500" in caplog.text, "secret" in caplog.text + repr(rig.settings)) == (True, False)


def test_the_daemon_sends_them(rig, hook, monkeypatch):
    monkeypatch.setattr(serving, "ALERT_SECONDS", 0.02)
    rig.set({"alerts.free_gigabytes": 1e9})
    with serving.Daemon(rig.settings):
        until(lambda: hook.messages)
    assert hook.count("post") == 1
