"""A visitor with no browser: it speaks Streamlit's websocket protocol and our event bus."""

import json
import secrets
import socket
from typing import Any, Self
from urllib.parse import urlencode

import numpy
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE_SECONDS = 300


def unpack(packed: bytes) -> Any:
    end = 8 + int.from_bytes(packed[4:8], "little")

    def array(value: dict[str, Any]) -> Any:
        if "$array" not in value:
            return value
        start = end + value["at"]
        kind = numpy.float32 if value["$array"] == "f32" else numpy.uint8
        return numpy.frombuffer(packed[start : start + value["bytes"]], kind)

    return json.loads(packed[8:end], object_hook=array)


class Client:
    """`views` holds the descriptions that the last run drew."""

    def __init__(
        self,
        port: int,
        path: str = "",
        cookie: str = "",
        *,
        base_path: str = "",
        headers: dict[str, str] | None = None,
        **parameters: object,
    ) -> None:
        self.cookie = cookie or secrets.token_hex(16)
        headers = {"Cookie": f"glassformer_visitor={self.cookie}", **(headers or {})}
        self.connection = connect(
            f"ws://{headers.pop('Host', f'127.0.0.1:{port}')}{base_path}/_stcore/stream",
            sock=socket.create_connection(("127.0.0.1", port)),  # whatever Host says
            additional_headers=headers,
            open_timeout=PATIENCE_SECONDS,
            max_size=None,
            ping_interval=None,
            proxy=None,
        )
        self.socket = self.connection.__enter__()
        self.path, self.query, self.page_hash = path, urlencode(parameters), ""
        self.count, self.bus_id = 0, ""
        self.views: list[Any] = []
        self._run(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.__exit__(None, None, None)

    def view(self, name: str) -> Any:
        return next((view for view in self.views if view["view"] == name), None)

    @property
    def parameters(self) -> Any:
        return self.view("bus")["parameters"]

    @property
    def notices(self) -> str:
        shown = [view["notices"] for view in self.views if view["view"] == "notices"]
        return " ".join(notice["text"] for notices in shown for notice in notices)

    def choose(self, **changes: object) -> Self:
        return self.send({"set": changes})

    def act(self, action: str, value: object = None) -> Self:
        return self.send({"action": action, "value": value})

    def send(self, event: dict[str, Any]) -> Self:
        self.count += 1
        events = [event | {"number": self.count}]
        return self._run({"session": self.view("bus")["session"], "events": events})

    def _run(self, batch: dict[str, Any] | None) -> Self:
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name = self.query, self.path
        state.page_script_hash = self.page_hash
        if batch:
            widget = state.widget_states.widgets.add()
            widget.id, widget.json_value = self.bus_id, json.dumps({"batch": batch})
        self.socket.send(request.SerializeToString())
        while not self._heard(
            ForwardMsg.FromString(self.socket.recv(PATIENCE_SECONDS, decode=False))
        ):
            pass
        assert self.view("bus")["handled"] == self.count
        return self

    def _heard(self, message: ForwardMsg) -> bool:
        """True once the run has ended."""
        kind = message.WhichOneof("type")
        if kind == "new_session":
            self.views = []
            self.accent = message.new_session.custom_theme.light.primary_color
        elif kind == "navigation":
            self.page_hash = message.navigation.page_script_hash
        elif kind == "delta":
            element = message.delta.new_element
            assert not element.HasField("exception"), element.exception
            if element.HasField("bidi_component"):
                self.views.append(unpack(element.bidi_component.bytes))
                if self.views[-1]["view"] == "bus":
                    self.bus_id = element.bidi_component.id
        return (
            kind == "script_finished" and message.script_finished == message.FINISHED_SUCCESSFULLY
        )
