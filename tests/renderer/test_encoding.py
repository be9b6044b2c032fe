import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from filming import frames_of, probed, sine

from fragreel.core.errors import FragreelError
from fragreel.renderer.base import ffmpeg, pipes
from fragreel.renderer.base.ffmpeg import FfmpegError, check
from fragreel.renderer.base.pipes import PIPE_BYTES
from fragreel.renderer.output import encoding
from fragreel.renderer.output.encoding import X264, Encoder, encode
from fragreel.renderer.output.reel import ReelPart, write_reel
from fragreel.renderer.output.shrinking import size_for
from fragreel.renderer.sound.spool import write_wav

SIZE, FPS, COUNT = (96, 64), 10, 20
BARS = np.array([(255, 0, 0), (0, 200, 0), (30, 60, 220), (255, 255, 255), (0, 0, 0), (200, 120, 40)], np.uint8)
PICTURE = np.repeat(np.repeat(BARS[None], 16, axis=1), 64, axis=0)

posix = pytest.mark.skipif(sys.platform == "win32", reason="stands a shell script in for ffmpeg")


def tone(path, seconds):
    write_wav(path, [np.repeat(sine(440, seconds)[:, None], 2, axis=1)])
    return path


@pytest.fixture(scope="module")
def wav(tmp_path_factory):
    return tone(tmp_path_factory.mktemp("sound") / "a.wav", COUNT / FPS)


@pytest.fixture(scope="module")
def video(wav, tmp_path_factory):
    path = tmp_path_factory.mktemp("caf\u00e9 it's 100% #1?") / "-a.mp4"
    encode([PICTURE] * COUNT, COUNT, SIZE, FPS, wav, X264["default"], path)
    return path


@pytest.mark.parametrize(("cores", "threads"), [(1, 1), (2, 2), (8, 4), (64, 8)])
def test_the_light_encoder_has_no_more_threads_than_it_can_use(cores, threads, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert encoding.options_of(X264["default"])["threads"] == threads
    assert "threads" not in encoding.options_of(X264["high"])


def pretend_ffmpeg(script, tmp_path, monkeypatch):
    (program := tmp_path / "ffmpeg").write_text(f'#!/bin/sh\necho $$ > "{tmp_path}/pid"\n{script}\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


def assert_gone(tmp_path):
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def endless():
    while True:
        yield PICTURE


def test_the_file_is_one_that_browsers_play_as_it_arrives(video):
    found, data = probed(video), video.read_bytes()
    assert [found.video[key] for key in ("codec_name", "pix_fmt", "color_space")] == ["h264", "yuv420p", "bt709"]
    assert (found.audio["codec_name"], found.audio["channels"]) == ("aac", 2)
    assert data.index(b"moov") < data.index(b"mdat")


def test_colours_come_back_as_they_went_in_between_fades_from_and_to_black(video):
    frames = frames_of(video, SIZE)
    assert len(frames) == COUNT
    assert np.abs(frames[10, 32, 8::16] - BARS).max() <= 6
    white = frames[:, 32, 56, 0]
    assert white[0] < 5 < white[1] < 250 < white[2:-5].min()
    assert white[-1] < 5 < white[-2] < white[-3] < 250


@posix
def test_drawing_waits_for_an_encoder_that_is_far_behind(wav, tmp_path, monkeypatch):
    pretend_ffmpeg("exec sleep 60", tmp_path, monkeypatch)
    monkeypatch.setattr(ffmpeg, "PATIENCE", 0.5)
    monkeypatch.setattr(encoding, "BACKLOG_BYTES", 2 * PIPE_BYTES)
    pictures = iter([PICTURE] * 1000)
    with pytest.raises(FfmpegError, match="no progress"):
        encode(pictures, COUNT, SIZE, FPS, wav, X264["draft"], tmp_path / "a.mp4")
    drawn = (1000 - len(list(pictures))) * PICTURE.size // 2
    assert 2 * PIPE_BYTES < drawn < 3.1 * PIPE_BYTES


@posix
def test_a_slow_encoder_is_waited_for_as_long_as_it_takes_frames(tmp_path, monkeypatch):
    pretend_ffmpeg("for n in $(seq 12); do head -c 2000000 > /dev/null; sleep 0.2; done", tmp_path, monkeypatch)
    monkeypatch.setattr(ffmpeg, "PATIENCE", 1.5)
    ffmpeg.feed(ffmpeg.piped("gray", (2000, 1000), 1).output("-"), [memoryview(bytes(2_000_000))] * 12, backlog=20)
    assert_gone(tmp_path)


@posix
@pytest.mark.parametrize("lends", [True, False])
def test_every_byte_arrives_though_its_frame_is_dropped_before_it_is_read(lends, tmp_path, monkeypatch):
    def frames():
        for number, size in enumerate([3 * PIPE_BYTES + 5, *[PIPE_BYTES // 7] * 20, 1]):
            yield np.full(size, number, np.uint8).data

    pretend_ffmpeg(
        f'head -c {5 * PIPE_BYTES} > "{tmp_path}/a"; sleep 0.1; cat >> "{tmp_path}/a"', tmp_path, monkeypatch
    )
    if not lends:
        monkeypatch.setattr(pipes.ctypes, "CDLL", lambda _: SimpleNamespace(vmsplice=lambda *_: -1))
    ffmpeg.feed(ffmpeg.piped("gray", (2, 2), 1).output("-"), frames(), backlog=1)
    assert (tmp_path / "a").read_bytes() == b"".join(frames())


@posix
def test_the_encoder_gives_way_to_the_drawing(tmp_path, monkeypatch):
    pretend_ffmpeg(f'cat > /dev/null; nice > "{tmp_path}/a"', tmp_path, monkeypatch)
    ffmpeg.feed(ffmpeg.piped("gray", (2, 2), 1).output("-"), [memoryview(bytes(4))])
    assert int((tmp_path / "a").read_text()) == min(os.nice(0) + 5, 19)


def test_a_video_that_is_cut_short_or_lacks_sound_does_not_pass(video, tmp_path):
    check(video, COUNT, COUNT / FPS)
    with pytest.raises(FfmpegError, match=r"2\.00 s of sound"):
        check(video, COUNT, 3.0)
    with pytest.raises(FfmpegError, match=f"wrote {COUNT} frames"):
        check(video, COUNT + 1, COUNT / FPS)
    for length in (0, 100, video.stat().st_size // 2, video.stat().st_size - 1):
        (tmp_path / "cut.mp4").write_bytes(video.read_bytes()[:length])
        with pytest.raises(FfmpegError, match="disk full"):
            check(tmp_path / "cut.mp4", COUNT, COUNT / FPS)


def test_a_reel_copies_its_parts_and_names_its_chapters_whatever_they_are_called(video, tmp_path):
    titles = ["<QX>a=b; #1 O'Malley 100%\\", "two\n[CHAPTER]"]
    write_reel(
        [ReelPart(video, title, COUNT) for title in titles], FPS, tone(tmp_path / "a.wav", 4), tmp_path / "reel.mp4"
    )
    found = probed(tmp_path / "reel.mp4")
    chapters = [(one["tags"]["title"].strip(), float(one["start_time"])) for one in found.chapters]
    assert chapters == [(titles[0], 0), ("two [CHAPTER]", 2)]
    assert float(found.video["start_time"]) == float(found.audio["start_time"]) == 0
    assert np.array_equal(frames_of(tmp_path / "reel.mp4", SIZE), np.tile(frames_of(video, SIZE), (2, 1, 1, 1)))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named(wav, tmp_path):
    (tmp_path / "a.mp4").symlink_to("/dev/full")
    with pytest.raises(FfmpegError, match="No space left"):
        encode(endless(), COUNT, SIZE, FPS, wav, X264["draft"], tmp_path / "a.mp4")


@posix
def test_drawing_stops_when_ffmpeg_dies(wav, tmp_path, monkeypatch):
    pretend_ffmpeg("head -c 50000 > /dev/null; kill -9 $$", tmp_path, monkeypatch)
    with pytest.raises(FfmpegError, match="killed by signal 9"):
        encode(endless(), COUNT, SIZE, FPS, wav, X264["draft"], tmp_path / "a.mp4")


@posix
@pytest.mark.parametrize("pictures", [endless(), [PICTURE]])
def test_an_ffmpeg_that_hangs_is_stopped(pictures, wav, tmp_path, monkeypatch):
    pretend_ffmpeg("exec sleep 60", tmp_path, monkeypatch)
    monkeypatch.setattr(ffmpeg, "PATIENCE", 1.0)
    with pytest.raises(FfmpegError, match="no progress"):
        encode(pictures, COUNT, SIZE, FPS, wav, X264["draft"], tmp_path / "a.mp4")
    assert_gone(tmp_path)


def test_a_missing_ffmpeg_gets_the_line_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FragreelError, match="apt-get install ffmpeg"):
        ffmpeg.program("ffmpeg")


def test_the_first_hardware_encoder_that_really_encodes_is_chosen(monkeypatch):
    monkeypatch.setattr(encoding, "HARDWARE", (Encoder("h264_absent", {}), X264["draft"], X264["high"]))
    assert encoding.hardware_encoder.__wrapped__(SIZE) is X264["draft"]


@pytest.mark.parametrize(
    ("rate", "size", "best"),
    [(3e6, (1280, 720), (1280, 720)), (1.25e6, (1280, 720), (960, 540)), (4.5e5, (720, 1280), (324, 576))],
)
def test_a_picture_is_made_smaller_where_the_bits_would_not_keep_it_sharp(rate, size, best):
    assert size_for(rate, size, 30) == best
