"""A stand-in for filming, for the `bench`: it reads a match's record for real, and makes up its films."""

from daemon_rig import plain_clip

from fragreel.services.base.names import is_called
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.pipeline.sources import open_source
from fragreel.services.pipeline.summaries import summarise_matches
from fragreel.services.store.clips import share_a_moment


class Crew:
    """`stories` are the titles that it finds, best first, with the time of each. A film's bytes are its path."""

    def __init__(self, rig, bench, duel):
        self._rig, self._bench, self._duel, self._matches = rig, bench, duel, 0
        self.stories, self.players, self.has_recap = {"First": 3.0, "Second": 5.0}, ("Bo",), False

    def arrive(self, folder="demos", names=("Ana", "Bo")):
        """A new duel, which the first player wins with frags at 3 and 5 s."""
        self._matches += 1
        demo = self._duel([3, 5], 7, 10 * self._matches, names).demo(level=self._matches, mod="baseq2")
        (self._rig.root / folder / f"{self._matches}.mvd2").write_bytes(demo)

    def play(self, *arguments, **options):
        self.arrive(*arguments, **options)
        return self._bench.settle()

    def __call__(self, order):
        if order.films_to_join:
            players = tuple(name for clip in order.films_to_join.values() for name in clip.players)
            reel = self._film(order, order.title, kind="weekly", holds=tuple(order.films_to_join), players=players)
            return Result(stories=1, clips=[reel])
        if order.frag:
            clip = self._film(order, "Asked for", kind="requested", moments=[order.frag.time], players=("Ana", "Bo"))
            return Result(stories=1, clips=[clip])
        source = open_source(self._rig.data.job(order.key) / order.demo, ())
        record, clips = summarise_matches(source.events, source.replay)[0], []
        for rank, (title, time) in enumerate(self.stories.items() if order.step != "recap" else ()):
            if not share_a_moment([time], order.avoid):
                cast = {"players": self.players, "star": self.players[0]}
                clips.append(self._film(order, title, moments=[time], score=9 - rank, **cast))
        wants_recap = self.has_recap and order.films.recap != "never"
        if wants_recap and order.step != "film":
            names = [one.name for one in record.players]
            named = [name for name in names if not any(is_called(name, typed) for typed in order.films.opt_out)]
            clips.append(self._film(order, "Recap", kind="recap", moments=[5.0], players=named))
        if order.step == "recap":
            return Result(stories=1, clips=clips)
        return Result(stories=len(clips), clips=clips, record=record, recap_due=wants_recap and order.step == "film")

    def _film(self, order, title, **fields):
        clip = plain_clip(f"{title[:12]}.mp4", title=title, **fields).within(order.folder)
        path = self._rig.data.films(order.key) / clip.video
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(clip.video.encode())
        return clip
