"""Cut files as people write them, and as the studio edits them."""

import pytest

from fragreel.core.errors import InputError
from fragreel.services.pipeline.cuts.cutfile import cut_text, parse_cut, read_cut, write_cut
from fragreel.services.pipeline.cuts.model import Angle, Clip, Cut, FilmSettings, Song

MINE = """\
# My movie
version = 1
[music]
file = "song.mp3"  # from Bo

# The opener
[[clip]]
demo = "final.mvd2"     # paths are relative to this file
player = "Ana"
from = "1:01.5"         # seconds, or "1:01.5"
to = 66                 # too long?
view = "both"           # auto, eyes, outside or both
title = "The flick"

# The closer
[[clip]]
demo = 'old\\semi.dm2'
from = 3
to = 9
"""


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "mine.cut.toml").write_text(MINE)
    return path


def test_times_are_seconds_or_clocks_and_paths_are_relative_to_the_file(path):
    first = Clip(demo=path.parent / "final.mvd2", player="Ana", start=61.5, end=66, view="both", title="The flick")
    second = Clip(demo=path.parent / "old" / "semi.dm2", start=3, end=9)
    assert read_cut(path).cut == Cut(music=Song(file=path.parent / "song.mp3"), clips=(first, second))


def test_a_file_from_notepad_reads_the_same(path):
    clean = read_cut(path).cut
    path.write_bytes(b"\xef\xbb\xbf" + MINE.replace("\n", "\r\n").replace('view = "both"', 'View = "Both"').encode())
    assert read_cut(path).cut == clean


@pytest.mark.parametrize(
    ("right", "wrong", "line", "remedy"),
    [
        ("version = 1", "version = 2", 2, "Upgrade Fragreel"),
        ('view = "both"', 'view = "side"', 12, "'auto', 'eyes', 'outside' or 'both'"),
        ("title =", "titel =", 13, 'Did you mean "title"'),
        ("to = 9", "to = 2", 19, 'after "from", which is 3'),
        ("to = 9", "to = 99999", 19, "to 3600 seconds"),
        ("to = 9", "", 16, "clip.to: this must be set"),
        ("from = 3", "from = -3", 18, '"1:01.5"'),
        ("from = 3", "from = nan", 18, '"1:01.5"'),
        ("from = 3", 'from = "1:75"', 18, '"1:01.5"'),
        ("from = 3", "from = 1:01.5", 18, "quotes"),
        ("from = 3", "from = 3\nslow_motion = true", 19, "0.5 is half speed"),
        ("from = 3", "from = 3\nangles = [{ angle = 2 }]", 19, "{ shot = 2, angle = 1 }"),
        ("'old\\semi.dm2'", '"old\\new.dm2"', 17, "single quotes"),
        ("  # from Bo", "\nvolume = 80", 5, "1 is the usual volume"),
    ],
)
def test_a_mistake_names_its_line_and_the_remedy(right, wrong, line, remedy, path):
    with pytest.raises(InputError) as raised:
        parse_cut(MINE.replace(right, wrong), path)
    assert (raised.value.place.line, remedy in raised.value.message) == (line, True), raised.value


def test_a_later_error_points_at_its_key_or_else_at_its_own_clip(path):
    file = read_cut(path)
    lines = [file.error("", "clip", *keys).place.line for keys in ((0, "view"), (1, "to"), (1, "view"))]
    assert lines == [12, 19, 16]
    path.write_text(MINE.replace('player = "Ana"\n', "") + 'player = "Bo"')
    assert read_cut(path).error("", "clip", 0, "player").place.line == 7


def test_all_that_a_cut_holds_reads_back_whatever_its_texts(tmp_path):
    nasty = "a \"b\" \\ # [[clip]] ''' \u00e9\nversion = 9"
    angles = Angle(shot=2, angle=3), Angle(at=4.5, replay=True)
    clip = Clip(demo=tmp_path / "~a b" / "c.dm2", start=1, end=7.25, title=nasty, player=nasty, angles=angles)
    film = FilmSettings(size="640x360", without=(nasty,), patterns=(tmp_path.parent / "p",), captions=False)
    cut = Cut(film=film, music=Song(file=tmp_path / "s.ogg", start=12.5), clips=(clip, clip.changed(replay=False)))
    write_cut(tmp_path / "new.cut.toml", cut)
    assert read_cut(tmp_path / "new.cut.toml").cut == cut
    assert str(tmp_path) not in (tmp_path / "new.cut.toml").read_text()
    assert cut_text(Cut(), tmp_path / "empty.cut.toml") == "version = 1\n"


def test_an_edit_keeps_comments_with_their_clip_and_leaves_the_rest_as_typed(path):
    cut = read_cut(path).cut
    assert cut_text(cut, path, MINE) == MINE
    first, second = cut.clips
    edited = cut.changed(clips=(second, first.changed(end=65.5, view="auto", captions=False)))
    write_cut(path, edited)
    text = path.read_text()
    assert read_cut(path).cut == edited
    assert text.index("# My movie") < text.index("# The closer") < text.index("'old\\semi.dm2'") < text.index("opener")
    for kept in (
        'from = "1:01.5"         # seconds',
        "to = 65.5                 # too long?",
        "# auto, eyes",
        "# from",
    ):
        assert kept in text


def test_comments_that_stand_apart_outlast_the_section_above_them(path):
    parked = '# [[clip]]\n# demo = "parked.dm2"\n\n# Ask Bo for his demo\n'
    earlier = MINE.replace("# The opener", "# Act one\n\n# The opener") + f"\n{parked}"
    first, second = (cut := parse_cut(earlier, path)).clips
    retitled = cut_text(cut.changed(clips=(first, second.changed(title="New"))), path, earlier)
    assert retitled.endswith(f'to = 9\ntitle = "New"\n\n{parked}')
    text = cut_text(Cut(clips=(first,)), path, retitled)
    assert (parked in text, "# Act one" in text, "The closer" in text) == (True, True, False)


def test_a_file_laid_out_otherwise_still_keeps_its_comments(path):
    earlier = 'clip = [{ demo = "a#1.dm2", from = 1, to = 2 }]  # all on one line\n'
    cut = parse_cut(earlier, path)
    edited = cut.changed(clips=(cut.clips[0].changed(end=3),))
    text = cut_text(edited, path, earlier)
    assert (parse_cut(text, path), "# all on one line" in text) == (edited, True)
