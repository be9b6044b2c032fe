"""A gallery to fill and visit, with no daemon."""

import asyncio
import socket
import threading
import time
from functools import cached_property

import httpx
from daemon_rig import Rig
from lxml import html
from match_records import add_match, free_for_all

from fragreel.services.gallery.app import gallery_app, gallery_server

DAY = 86_400


class Club(Rig):
    def __init__(self, root):
        super().__init__(root)
        self._runner = self.enter_context(asyncio.Runner())
        self.set({}, {"name": "ctf"}, {"name": "duel"})

    @cached_property
    def app(self):
        return gallery_app(self.settings, self.store, requests=self.store.requests)

    def change(self, top, *servers):
        self.set(top, *servers)
        self.app.state.settings = self.settings

    def play(self, kills, clips=None, days_ago=0, mod="baseq2", renamed=None, **columns):
        """A match, whose key is `m` and its number. `kills` is as in `Ana>Bo Ana>Bo`, or a list of pairs."""
        kills = [kill.split(">") for kill in kills.split()] if isinstance(kills, str) else kills
        record, key = free_for_all(kills, mod, renamed), f"m{len(self.jobs()) + 1}"
        played = time.time() - days_ago * DAY
        return add_match(self.store, key, record, clips and clips(record.frags), played=played, **columns)

    def visitor(self, address="192.0.2.1"):
        async def answer(request):
            answered = await httpx.ASGITransport(self.app, client=(address, 1)).handle_async_request(request)
            return httpx.Response(answered.status_code, headers=answered.headers, content=await answered.aread())

        transport = httpx.MockTransport(lambda request: self._runner.run(answer(request)))
        return httpx.Client(base_url="http://clips.test", transport=transport, follow_redirects=True)

    def page(self, path):
        return html.fromstring(self.visitor().get(path).raise_for_status().text)

    def texts(self, path, xpath):
        return [" ".join(" ".join(one.itertext()).split()) for one in self.page(path).xpath(xpath)]

    def cards(self, path):
        return [link.rpartition("/")[2] for link in self.page(path).xpath('//a[@class="card"]/@href')]

    def listen(self, proxies=("127.0.0.1",)):
        """Serve it at `gallery`, on loopback."""
        listener, server = socket.create_server(("127.0.0.1", 0)), gallery_server(self.app, proxies)
        self.gallery = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, server, "should_exit", True)
