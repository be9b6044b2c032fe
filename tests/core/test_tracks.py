import json
from dataclasses import replace

import pytest
from scorelines import scoreline

from fragreel.core.errors import InputError
from fragreel.core.formats.trackfile import read_track
from fragreel.core.tracks import Camera, Card, ShotRecord, Track, track_json
from fragreel.services.pipeline.summaries import summarise_match


def track_of(*shots):
    """Each shot is a start and an end in demo seconds, at ten frames a second."""
    times = [
        (shot, tick / 10) for shot, (start, end) in enumerate(shots) for tick in range(int(start * 10), int(end * 10))
    ]
    return Track(10, tuple(Camera(n, time, shot, (0, 0, 0), (0, 0, 0), 90, 1) for n, (shot, time) in enumerate(times)))


def test_a_track_with_no_list_of_shots_gets_the_one_that_its_cameras_imply():
    shots = track_of((5, 6), (6, 8), (5.5, 7), (7.8, 9), (0, 1)).shots
    assert [(one.follows, one.replay) for one in shots] == [
        (None, False),
        (0, False),
        (None, True),
        (None, False),
        (None, False),
    ]


def test_a_file_keeps_the_shots_as_they_were_given(tmp_path):
    track = replace(track_of((5, 6), (6, 8)), shots=(ShotRecord(0, label="eyes"), ShotRecord(1, None, True, "orbit")))
    (tmp_path / "a.json").write_text(track_json(track))
    assert read_track(tmp_path / "a.json") == track


def test_a_jump_that_a_person_edits_into_a_shot_starts_a_new_one(tmp_path):
    stored = json.loads(track_json(track_of((5, 6))))
    for camera in stored["cameras"][4:]:
        camera["time"] += 20
    (tmp_path / "a.json").write_text(json.dumps(stored))
    track = read_track(tmp_path / "a.json")
    assert ([len(shot) for shot in track.by_shot().values()], track.shots[1].follows) == ([4, 6], None)


def test_cards_and_a_match_are_stored_only_by_a_track_that_has_them(tmp_path):
    plain = track_of((5, 6))
    assert not {"cards", "match"} & json.loads(track_json(plain)).keys()
    track = replace(plain, cards=(Card(0, 0.5, "Ana", "wins", "result"),), match=summarise_match(scoreline("AAB")))
    (tmp_path / "a.json").write_text(track_json(track))
    assert read_track(tmp_path / "a.json") == track


@pytest.mark.parametrize(
    ("card", "words"),
    [
        ({"start": 2, "end": 1, "title": "x"}, "cards.0 needs a start"),
        ({"start": 0, "end": 1}, "cards.0.title"),
        ({"start": 0, "end": 1, "title": "x", "kind": "big"}, "'title', 'label'"),
        ({"start": 0, "end": 1, "title": "x", "kind": "result"}, 'needs the track\'s "match"'),
    ],
)
def test_a_card_that_cannot_be_drawn_is_refused(card, words, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(json.loads(track_json(track_of((5, 6)))) | {"cards": [card]}))
    with pytest.raises(InputError, match=words):
        read_track(tmp_path / "a.json")
