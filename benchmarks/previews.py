"""How soon the studio's preview of a changed clip can play, and whether the drawing then keeps ahead of it.

usage: python benchmarks/previews.py [STOCK_GAME_FOLDER]

It runs the worker's own tasks in this process, once the demo and its level are loaded. Times are CPU seconds on all
threads, so two idle cores take no longer. "First" is up to the second half second of video, when a browser has begun to
play; "all" counts ffmpeg too. With the stock game, the q2dm1 duel is used. The exit status is 1 if a clip takes longer
to draw than to watch, or over MOST_WAIT seconds to start.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from fragreel.renderer.output.films import VideoOptions
from fragreel.services.pipeline.cuts.directing import clip_of_story
from fragreel.services.pipeline.cuts.model import Clip
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.studio import drafts
from fragreel.services.studio.levels import DemoFile, source_of, stories_of

SHARED = Path(__file__).resolve().parents[2] / "shared"
MOST_WAIT = 3.0
OPTIONS = FilmOptions()


def preview(demo: DemoFile, clip: Clip) -> tuple[float, float, float]:
    """The seconds until it can play, until it is whole, and that it lasts."""
    started, children, drawn = time.process_time(), sum(os.times()[2:4]), list[float]()
    track = drafts.planned_clip((drafts.ClipTask(demo, clip, OPTIONS), [], 0), lambda *_: None).track
    with tempfile.TemporaryDirectory() as folder:
        draft = drafts.Draft(demo, track, VideoOptions(drafts.small_size(OPTIONS)), 1.0)
        drafts.draw((draft, Path(folder, "a.mp4"), None), lambda *_: drawn.append(time.process_time()))
    whole = time.process_time() - started + sum(os.times()[2:4]) - children
    return drawn[track.fps] - started, whole, track.duration


def main(stock: Path | None) -> int:
    name = "duel-q2dm1.mvd2" if stock else "duel-q2rdm2.dm2"
    demo = DemoFile(SHARED / "demos/people" / name, (stock or SHARED / "game",), ())
    story = clip_of_story(source_of(demo), stories_of(demo)[0], OPTIONS)
    kill = max((one for one in source_of(demo).events if one.type == "kill"), key=lambda one: one.fields["difficulty"])
    frag = Clip(demo=demo.path, player=kill.get("killerName"), start=kill.timestamp - 3, end=kill.timestamp + 1.5)
    changes = {
        "a story, trimmed": story.changed(start=story.start + 0.5),
        "a story, retitled": story.changed(title="Another"),
        "a story, from outside": story.changed(view="outside"),
        "a frag, trimmed": frag.changed(end=frag.end + 0.5),
        "a frag, from outside": frag.changed(view="outside"),
        "a frag, in both views": frag.changed(view="both"),
    }
    preview(demo, story), preview(demo, frag)
    missed = False
    for change, clip in changes.items():
        first, whole, length = preview(demo, clip)
        print(f"{change}: first {first:.2f} s, all {whole:.2f} s, for {length:.1f} s of video ({whole / length:.2f})")
        missed |= whole > length or first > MOST_WAIT
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else None))
