import re
from dataclasses import replace

import pytest
from discord_standin import DiscordStandIn
from waiting import free_port, until
from web_standin import Reply

from fragreel.services.publishers.base import NotYetError, PublishError, RefusedError, Release
from fragreel.services.publishers.discord import UNCONFIRMED, DiscordPublisher

GALLERY = {"Gallery": "https://clips.example/clips/a-1"}


@pytest.fixture
def discord():
    with DiscordStandIn() as standin:
        yield standin


@pytest.fixture
def publisher(discord):
    return DiscordPublisher(discord.webhook, file_bytes=5000)


@pytest.fixture
def release(video):
    return Release("q2rdm2", (video("a-1", links=GALLERY), video("a-2", title="Bo gets even", links=GALLERY)))


def test_a_match_gets_one_post_with_its_links_and_its_best_video(discord, publisher, receipts, release):
    publisher.publish(release, receipts)
    publisher.publish(release, receipts)
    [message] = discord.messages
    assert message["content"].splitlines() == [
        "**q2rdm2**",
        "Ana takes it home (0:21) · [Gallery](<https://clips.example/clips/a-1>)",
        "Bo gets even (0:21) · [Gallery](<https://clips.example/clips/a-1>)",
    ]
    assert message["files"] == [release.videos[0].path.read_bytes()]
    assert len(discord.requests) == 1


def test_a_video_too_large_to_attach_unfurls_from_its_link(discord, publisher, receipts, video):
    publisher.publish(Release("m", (video(size=5001, links=GALLERY),)), receipts)
    assert discord.messages[0]["files"] == []
    assert "[Gallery](https://clips.example/clips/a-1)" in discord.messages[0]["content"]


def test_with_no_links_every_video_or_small_copy_that_fits_is_attached(discord, publisher, receipts, video):
    videos = video("a-1", 9000, small=video("s", 4000).path), video("a-2", 9000), video("a-3", 5000)
    publisher.publish(Release("m", videos), receipts)
    assert [len(file) for file in discord.messages[0]["files"]] == [4000, 5000]


def test_a_file_that_the_server_finds_too_large_gives_way_to_the_link(discord, publisher, receipts, release):
    discord.file_limit = 10
    publisher.publish(release, receipts)
    assert [message["files"] for message in discord.messages] == [[]]


def test_with_nothing_to_show_it_waits_for_a_link_or_names_the_remedy(discord, publisher, receipts, video):
    release = Release("m", (video(size=9000),))
    with pytest.raises(NotYetError):
        publisher.publish(replace(release, more_links=True), receipts)
    with pytest.raises(RefusedError, match="address"):
        publisher.publish(release, receipts)
    assert discord.requests == []


def test_no_name_can_ping_link_or_format(discord, publisher, receipts, video):
    title = "@everyone <@1> <@&2> **a**\n# [b](http://c.example) ||d||"
    publisher.publish(Release("@here\x1b", (video(title=title),)), receipts)
    [message] = discord.messages
    assert message["allowed_mentions"] == {"parse": []}
    assert not re.search(r"@[\w&]|://|\x1b", message["content"])
    line = message["content"].splitlines()[1].removesuffix(" (0:21)")
    assert not re.search(r"(?<!\\)[*<>\[\]|#]", line)
    assert line.replace("\\", "").replace("\u200b", "") == title.replace("\n", " ")


def test_a_long_match_stays_within_one_message(discord, publisher, receipts, video):
    videos = tuple(video(f"a-{rank}", title="*\U0001f3c1" * 200, links=GALLERY) for rank in range(25))
    publisher.publish(Release("m" * 999, videos), receipts)
    assert discord.messages[0]["content"].endswith("a-1>)")


def test_links_that_come_later_are_edited_into_the_same_post(discord, publisher, receipts, release):
    publisher.publish(release, receipts)
    later = replace(release.videos[0], links={**GALLERY, "YouTube": "https://youtu.be/x"})
    for _ in range(2):
        publisher.publish(replace(release, videos=(later, release.videos[1])), receipts)
    assert len(discord.messages) == discord.count("patch") == 1
    assert "youtu.be/x" in discord.messages[0]["content"]


def test_a_thread_named_in_the_webhook_is_kept(discord, receipts, release):
    DiscordPublisher(f"{discord.webhook}?thread_id=7").publish(release, receipts)
    assert discord.messages[0]["query"] == {"thread_id": "7", "wait": "true"}


def test_a_rate_limit_holds_back_every_match_for_that_webhook(discord, publisher, receipts, release):
    discord.faults["post"] = [Reply(429, {"retry_after": 500.5, "global": False})]
    with pytest.raises(NotYetError) as caught:
        publisher.publish(release, receipts)
    assert caught.value.seconds == 500.5
    with pytest.raises(NotYetError):
        DiscordPublisher(discord.webhook).publish(release, type(receipts)())
    assert len(discord.requests) == 1


def test_an_empty_bucket_is_waited_out_before_the_next_post(discord, publisher, receipts, release):
    discord.limit_headers = [("X-RateLimit-Remaining", 0), ("X-RateLimit-Reset-After", 0.4)]
    for _ in range(2):
        publisher.publish(release, type(receipts)())
    assert discord.messages[1]["at"] - discord.messages[0]["at"] >= 0.4


def test_a_post_that_discord_says_failed_is_sent_again(discord, publisher, receipts, release):
    discord.faults["post"] = [Reply(502)]
    with pytest.raises(PublishError, match="502"):
        publisher.publish(release, receipts)
    publisher.publish(release, receipts)
    assert len(discord.messages) == 1


@pytest.mark.parametrize("fault", [lambda: None, Reply(504)], ids=["hang-up", "504"])
def test_a_post_whose_answer_is_lost_is_never_sent_again(discord, publisher, receipts, release, fault):
    discord.faults["post"] = [fault]
    for _ in range(2):
        publisher.publish(release, receipts)
    assert len(discord.requests) == 1
    assert receipts["post"] == {"note": UNCONFIRMED}


def test_a_crash_before_the_receipt_is_saved_leaves_nothing_posted(discord, publisher, receipts, release):
    class Crashing(type(receipts)):
        def put(self, item, receipt):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        publisher.publish(release, Crashing())
    publisher.publish(release, receipts)
    assert len(until(lambda: discord.messages)) == 1


def test_errors_give_the_remedy_and_never_the_secret(discord, receipts, release):
    with pytest.raises(RefusedError, match="Copy its URL") as wrong:
        DiscordPublisher(f"{discord.url}/api/webhooks/2/secret").publish(release, receipts)
    with pytest.raises(PublishError, match="could not reach") as down:
        DiscordPublisher(f"http://127.0.0.1:{free_port()}/api/webhooks/1/secret").publish(release, receipts)
    assert "secret" not in f"{wrong.value}{down.value}"
    assert not receipts.get("post")
