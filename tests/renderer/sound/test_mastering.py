import numpy as np
import pytest
from filming import loudness_of, samples_of, sine, strength

from fragreel.core.errors import InputError
from fragreel.quake2.placeholders.sounds import stand_in_sound
from fragreel.renderer.output.soundtrack import Mix, write_soundtrack
from fragreel.renderer.sound.bank import resampled
from fragreel.renderer.sound.mastering import CEILING, MOST_GAIN, TARGET, levels_of, mastered
from fragreel.renderer.sound.music import BELOW_GAME, DUCK, Music, check_music
from fragreel.renderer.sound.spool import RATE, spooled, write_wav


def stereo(samples):
    return np.stack([samples, samples], axis=-1)


def master(samples):
    with spooled([stereo(samples)]) as spool:
        return np.concatenate(list(mastered(spool)))


def fight(gain):
    samples = np.zeros(round(6.37 * RATE), np.float32)
    for start, name in [(n / 3, "step1") for n in range(18)] + [(1, "railgf1a"), (3, "rocklx1a"), (3, "sshotf1b")]:
        sound = resampled(stand_in_sound(name), False)
        samples[round(start * RATE) :][: len(sound)] += gain * sound
    return samples


def test_the_meter_reads_the_standards_own_test_tone():
    with spooled([stereo(sine(997, 3, amplitude=10 ** (-23 / 20)))]) as spool:
        assert levels_of(spool).loudness == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize("gain", [0.05, 8])
def test_quiet_and_overloaded_fights_come_out_equally_loud_by_ffmpegs_meter(gain, tmp_path):
    sound = master(fight(gain))
    write_wav(tmp_path / "a.wav", [sound])
    assert loudness_of(tmp_path / "a.wav")[0] == pytest.approx(TARGET, abs=0.5)
    assert np.abs(sound).max() <= 10 ** (CEILING / 20) + 1e-6


def test_a_spike_is_ducked_smoothly_and_the_rest_left_alone():
    samples = sine(200, 4, amplitude=0.1)
    samples[RATE - 1] = 30
    sound = master(samples)[:, 0]
    assert np.abs(sound).max() == pytest.approx(10 ** (CEILING / 20), rel=0.01)
    assert np.abs(np.diff(sound[: RATE - 1])).max() < 1.5 * np.abs(np.diff(sound[: RATE // 2])).max()
    assert strength(sound[3 * RATE :], 200) == pytest.approx(strength(sound[: RATE // 2], 200), rel=0.01)


def test_silence_stays_silent_and_a_whisper_stays_quiet():
    assert not master(np.zeros(100, np.float32)).any()
    assert np.abs(master(sine(1000, 1, amplitude=1e-3))).max() == pytest.approx(1e-3 * 10 ** (MOST_GAIN / 20), rel=0.01)


def test_short_music_starts_again_and_lies_under_the_game(tmp_path):
    music = tmp_path / "it's 100% -loud.wav"
    write_wav(music, [stereo(sine(900, 0.5, amplitude=0.9))])
    write_soundtrack(tmp_path / "mix.wav", [master(sine(1100, 4.25))], Mix(Music(music)))
    mix = samples_of(tmp_path / "mix.wav")[:, 0]
    assert len(mix) == 4.25 * RATE
    game, tune = (strength(mix[2 * RATE : 5 * RATE // 2], pitch) for pitch in (1100, 900))
    assert 20 * np.log10(game / tune) == pytest.approx(BELOW_GAME, abs=0.7)
    assert strength(mix[-RATE // 10 :], 900) < tune / 10


@pytest.mark.parametrize("content", [None, b"", b"not music"])
def test_music_that_is_missing_or_holds_no_sound_is_refused(content, tmp_path):
    if content is not None:
        (tmp_path / "song.mp3").write_bytes(content)
    with pytest.raises(InputError, match=r"song\.mp3"):
        check_music(tmp_path / "song.mp3")


def test_music_with_a_header_and_no_samples_is_refused(tmp_path):
    write_wav(tmp_path / "song.wav", [])
    with pytest.raises(InputError, match="no sound"):
        check_music(tmp_path / "song.wav")


def test_music_starts_where_asked_has_a_volume_and_gives_way_to_a_payoff(tmp_path):
    write_wav(song := tmp_path / "song.wav", [stereo(sine(500, 1)), stereo(sine(900, 7))])
    write_soundtrack(tmp_path / "mix.wav", [master(sine(1100, 6))], Mix(Music(song, 1.0, 0.5), payoffs=(2.0,)))
    mix = samples_of(tmp_path / "mix.wav")[:, 0]

    def level(pitch, start):
        return 20 * np.log10(strength(mix[round(start * RATE) :][: RATE // 2], pitch))

    assert level(500, 0) < level(900, 0) - 40
    assert level(1100, 0.5) - level(900, 0.5) == pytest.approx(BELOW_GAME + 6, abs=0.8)
    assert [level(900, 0.5) - level(900, start) for start in (2, 3.5)] == pytest.approx([DUCK, 0], abs=0.1)
    with pytest.raises(InputError, match="over by 9 seconds"):
        check_music(song, 9)


def test_a_playlist_is_not_music_whatever_it_is_called(tmp_path):
    write_wav(tmp_path / "other.wav", [stereo(sine(500, 1))])
    (tmp_path / "song.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="no sound"):
        check_music(tmp_path / "song.mp3")
