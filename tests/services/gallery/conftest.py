import subprocess

import pytest
from daemon_rig import Rig, plain_clip
from gallery_club import Club

from fragreel.services.daemon.serving import Daemon
from fragreel.services.store.jobs import Job, State, Step

HOSTILE = '<script>document.title="x"</script>"&\'/..'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A running daemon whose gallery has 13 matches of 2 clips, and a 14th that is held for approval."""
    root = tmp_path_factory.mktemp("gallery")
    picture = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=s=320x180:r=10:d=8"]
    subprocess.run([*picture, "-pix_fmt", "yuv420p", root / "0.mp4", "-frames:v", "1", root / "0.jpg"], check=True)
    with Rig(root) as rig:
        rig.hostile = HOSTILE
        rig.set({}, {"name": "ctf", "gallery.address": "https://clips.example.org/q2"}, {"name": "duel"})
        for number in range(1, 15):
            server, rival = ("ctf", HOSTILE) if number == 13 else ("duel", "Unseen" if number == 14 else "ZOË")
            job = Job(f"m{number}", server, "folder", "", 1.7e9 + number, map=f"q2dm{number}", step=Step.PUBLISH)
            job = rig.store.jobs.update(rig.store.jobs.add(job), state=State.HELD if number == 14 else State.DONE)
            rig.data.films(job.key).mkdir(parents=True)
            for name in ("0.mp4", "0.jpg"):
                (rig.data.films(job.key) / name).hardlink_to(root / name)
            common = {"thumbnail": "0.jpg", "size": (320, 180), "duration": 8}
            clips = [
                plain_clip(title=f"Ana rails {rival}", players=("Ana", rival), score=20 - number, **common),
                plain_clip(title="Bo takes it 100% home", players=("Bo",), pattern="capture", score=1, **common),
            ]
            rig.store.clips.add(job, clips)
            for rank in (1, 2) if number < 14 else ():
                rig.store.clips.show(f"{job.key}-{rank}")
        with Daemon(rig.settings) as rig.daemon:
            yield rig


@pytest.fixture
def club(tmp_path):
    """An empty gallery of two servers, with no daemon."""
    with Club(tmp_path) as club:
        yield club
