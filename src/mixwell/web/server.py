"""Listening, on the loopback address only."""

import asyncio
import os
import socket

import uvicorn

from mixwell.web.api import application
from mixwell.web.guard import HEADERS, Limits
from mixwell.web.searches import Searches


class Server(uvicorn.Server):
    """It takes its port at once (0 is any free one), and answers from `run` until Ctrl-C or `should_exit`."""

    def __init__(self, port: int = 0, limits: Limits | None = None) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
            raise ValueError(f"cannot listen on port {port}: {cause}; choose another with --port") from None
        # Without this, the second write of a response waits 40 ms for an acknowledgement of the first.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = "http://{}:{}/".format(*self._listener.getsockname())
        limits = limits or Limits()
        self.searches = Searches(limits)
        super().__init__(
            uvicorn.Config(
                application(self.searches, limits),
                headers=list(HEADERS.items()),
                lifespan="off",
                ws="none",
                proxy_headers=False,
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=2,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([self._listener])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Searches end first, so that each page gets its best reading so far."""
        await asyncio.to_thread(self.searches.close)
        await super().shutdown([self._listener])
