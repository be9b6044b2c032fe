"""Beats found in music that is made here, and kills put on them. All that needs librosa is in this file."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from command import fragreel
from filming import frames_of, samples_of
from quick_films import quick_filming
from songs import RATE, band, beat_times, chord, clicks, write_song

from fragreel.core.formats.trackfile import read_track
from fragreel.renderer import sound
from fragreel.renderer.sound import spool
from fragreel.services.output.listing import read_listing
from fragreel.services.pipeline.cuts.directing import timing_of_clip, track_of_clip
from fragreel.services.pipeline.cuts.model import Clip
from fragreel.services.pipeline.filming.beats import beats_of
from fragreel.services.pipeline.filming.layout import placements
from fragreel.services.pipeline.filming.options import FilmOptions

FPS, SECONDS = 30, 30
KILLS = [
    ("Tinfoil", 26.9, "both"),
    ("Emberwick", 17.12, "eyes"),
    ("Tinfoil", 47.52, "outside"),
    ("Tinfoil", 13.22, "eyes"),
]
"""Who, when the shot lands, and the view."""


def frames_off(seconds, beats):
    return np.abs(np.asarray(beats) - seconds).min() * FPS


def frame_of(track, hit):
    return next(camera.frame for camera in track.cameras if hit - 1e-5 <= camera.time < hit + 0.1)


def as_mp3(wav):
    subprocess.run(["ffmpeg", "-v", "error", "-i", wav, "-ar", "44100", wav.with_suffix(".mp3")], check=True)
    return wav.with_suffix(".mp3")


@pytest.fixture(scope="module", autouse=True)
def quickly(sample_source):
    with quick_filming(sample_source):
        yield


@pytest.fixture(scope="module")
def clips(sample):
    return [
        Clip(demo=sample.demo, player=name, start=round(hit - 1.7, 1), end=round(hit + 0.9, 1), view=view)
        for name, hit, view in KILLS
    ]


@pytest.fixture(scope="module")
def timings(sample_source, clips):
    return [timing_of_clip(sample_source, one, FilmOptions()) for one in clips]


@pytest.mark.parametrize("tempos", [(90,), (107,), (128,), (150,), (170,), (100, 125), (140, 115)], ids=str)
@pytest.mark.parametrize("transition", ["fade", "cut"])
def test_each_kill_is_within_a_frame_of_a_true_beat(tempos, transition, sample_source, clips, timings, tmp_path):
    beats = beat_times(SECONDS, *tempos)
    samples = clicks(beats, SECONDS) if transition == "fade" else band(beats, SECONDS, intro=5)
    options = FilmOptions(music=write_song(tmp_path / "song.wav", samples), reel=True, transition=transition)
    for clip, (_, hit, view), placed in zip(clips, KILLS, placements(timings, options), strict=True):
        track = track_of_clip(sample_source, clip, options, placed)
        assert frames_off((placed.start + frame_of(track, hit)) / FPS, beats) <= 1
        assert frames_off(placed.played + frame_of(track, hit) / FPS, beats) <= 1  # in its own video
        assert transition == "fade" or not placed.start or frames_off(placed.start / FPS, beats) <= 1.5
        aim = [one.time for one in track.cameras if one.first_person is not None and one.time <= hit]
        assert view == "outside" or np.diff(aim[-20:]) * FPS == pytest.approx(1, abs=0.01)
        assert abs(track.cameras[0].time - clip.start) < 0.75


def test_at_a_steady_tempo_a_clip_is_the_same_film_wherever_it_comes(timings, tmp_path):
    song = write_song(tmp_path / "song.wav", clicks(beat_times(SECONDS, 131), SECONDS))
    options = FilmOptions(music=song, reel=True)
    forwards, backwards = placements(timings, options), placements(timings[::-1], options)
    assert [(one.fit, one.played) for one in forwards] == [(one.fit, one.played) for one in backwards[::-1]]


def test_an_mp3s_beats_are_where_its_sounds_are_and_are_found_only_once(tmp_path, monkeypatch):
    beats = beat_times(12, 120)
    song = as_mp3(write_song(tmp_path / "song.wav", band(beats, 12)))
    assert beats_of(song) == pytest.approx(beats, abs=0.008)
    monkeypatch.delattr(sound.beats, "beats_in")
    assert beats_of(song.rename(tmp_path / "renamed.mp3")) == pytest.approx(beats, abs=0.008)


@pytest.mark.parametrize("kind", ["chord", "noise", "patter", "silence"])
def test_music_with_no_beat_leaves_the_clips_as_they_are(kind, timings, tmp_path, caplog):
    chance = np.random.default_rng(0)
    samples = {
        "chord": chord(20),
        "noise": chance.uniform(-0.3, 0.3, 20 * RATE).astype(np.float32),
        "patter": clicks(chance.uniform(0, 20, 50), 20),
        "silence": np.zeros(5 * RATE, np.float32),
    }[kind]
    (placed,) = placements(timings[:1], FilmOptions(music=write_song(tmp_path / "song.wav", samples)))
    assert (placed.fit.plan, "no beat was found" in caplog.text) == (timings[0].plan, True)


def test_without_librosa_the_message_names_the_extra(timings, tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "librosa", None)
    monkeypatch.delitem(sys.modules, "fragreel.renderer.sound.beats", raising=False)
    monkeypatch.delattr(sound, "beats", raising=False)
    options = FilmOptions(music=write_song(tmp_path / "song.wav", clicks(beat_times(7, 99), 7)))
    placements(timings[:1], replace(options, on_the_beat=False))
    assert not caplog.text
    (placed,) = placements(timings[:1], options)
    assert (placed.fit.plan, "[beats]" in caplog.text) == (timings[0].plan, True)


def test_a_reel_to_a_short_song_from_its_middle_has_each_kill_on_a_click_that_is_heard(sample, tmp_path):
    as_mp3(write_song(tmp_path / "song.wav", clicks(beat_times(5.4, 117), 5.4)))
    text = '[film]\nsize = "64x36"\ngame_volume = 0\n[music]\nfile = "song.mp3"\nstart = 1.1\n'
    for name, hit, _ in KILLS[1:]:
        text += f'[[clip]]\ndemo = "{sample.demo.as_posix()}"\nplayer = "{name}"\nview = "eyes"\n'
        text += f"from = {hit - 1.2:.1f}\nto = {hit + 1:.1f}\n"
    (tmp_path / "a.cut.toml").write_text(text)
    assert fragreel("render", tmp_path / "a.cut.toml", "-g", sample.game, "-o", tmp_path).status == 0
    listing = read_listing(tmp_path)

    def clicks_in(video):
        level = np.abs(samples_of(tmp_path / video)[:, 0])
        loud = np.flatnonzero(level > level.max() / 30)
        return loud[np.diff(loud, prepend=-spool.RATE) > spool.RATE // 10] / spool.RATE

    for one, chapter, (_, hit, _) in zip(listing.highlights, listing.reel.chapters, KILLS[1:], strict=True):
        seconds = frame_of(read_track(tmp_path / one.track), hit) / FPS
        assert frames_off(chapter.start + seconds, clicks_in("reel.mp4")) <= 1
        assert frames_off(seconds, clicks_in(one.video)) <= 1
    pictures = frames_of(tmp_path / "reel.mp4", (64, 36))
    assert (len(pictures), pictures[-1].mean() < 2) == (round(listing.reel.duration * FPS), True)
    assert listing.reel.duration > 5.4


@pytest.mark.parametrize(("tempos", "flags"), [((96,), ["--reel"]), ((100, 130), [])])
def test_highlights_with_music_keeps_to_the_beat_and_its_cut_gives_the_same_tracks(tempos, flags, sample, tmp_path):
    beats = beat_times(SECONDS, *tempos)
    song, common = write_song(tmp_path / "song.wav", clicks(beats, SECONDS)), ("-g", sample.game, "--dry-run")
    story = "--top", 2, "--style", "pov", *flags, "--music", song
    assert fragreel("highlights", sample.demo, *story, *common, "-o", tmp_path / "a").status == 0
    assert fragreel("render", tmp_path / "a" / "highlights.cut.toml", *common, "-o", tmp_path / "b").status == 0
    for one in read_listing(tmp_path / "a").highlights:
        track = read_track(tmp_path / "a" / one.track)
        main = max(track.events, key=lambda event: (event.type == "kill", event.get("difficulty") or 0, event.id))
        assert frames_off(frame_of(track, main.hit_time) / FPS, beats) <= 1
        assert read_track(tmp_path / "b" / one.track) == track
