"""Send a quick run's messages together.

Streamlit sends some thirty as a run goes along, and the browser redraws between them. When the two
share a processor, that takes a core from the model.
"""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

LONGEST_WAIT_SECONDS = 0.3  # a slower run shows its progress
RUN_STARTS, RUN_ENDS = "new_session", "script_finished"


class Bundle:
    """One connection's messages, held from the start of a run to its end, and kept in order."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._held: deque[Message] = deque()
        self._deadline: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()
        self._has_run = False  # the first run is not held: it tells the browser what to fetch

    async def send(self, message: Message) -> None:
        self._held.append(message)
        data = message.get("bytes")  # accepting and closing have none
        kind = ForwardMsg.FromString(data).WhichOneof("type") if data else None
        self._has_run |= kind == RUN_ENDS
        if kind == RUN_STARTS and self._has_run and not self._deadline:
            self._deadline = asyncio.create_task(self._flush_later())
        elif kind in (RUN_ENDS, None) or not self._deadline:
            self.stop_waiting()
            await self._flush()

    def stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None

    async def _flush_later(self) -> None:
        await asyncio.sleep(LONGEST_WAIT_SECONDS)
        self._deadline = None
        with suppress(OSError, RuntimeError):  # the visitor has left, as Streamlit will find too
            await self._flush()

    async def _flush(self) -> None:
        async with self._sending:
            while self._held:
                await self._send(self._held.popleft())


class SendTogether:
    """Middleware for Streamlit's websocket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket" or not scope["path"].endswith("/_stcore/stream"):
            return await self.app(scope, receive, send)
        bundle = Bundle(send)
        try:
            await self.app(scope, receive, bundle.send)
        finally:
            bundle.stop_waiting()
