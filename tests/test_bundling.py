import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from transformer.ui.server import bundling


def frame(**fields):
    return {"type": "websocket.send", "bytes": ForwardMsg(**fields).SerializeToString()}


START, END = frame(new_session={}), frame(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)
DRAWINGS = [frame(delta={}, hash=str(number)) for number in range(20)]
CLOSE = {"type": "websocket.close"}


def finish(coroutine):
    with ThreadPoolExecutor() as pool:  # Playwright may be running a loop in this thread
        pool.submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()


class Wire(list):
    async def send(self, message):
        for _ in range(1 + len(self) % 3):  # uneven, so that two senders would overtake
            await asyncio.sleep(0)
        self.append(message)


async def after_the_first_run():
    bundle = bundling.Bundle((wire := Wire()).send)
    for message in (START, DRAWINGS[0], END):
        await bundle.send(message)
        assert wire.pop() == message  # at once
    return bundle, wire


@pytest.mark.parametrize("last", [END, CLOSE])
def test_a_quick_run_arrives_all_at_once(monkeypatch, last):
    monkeypatch.setattr(bundling, "LONGEST_WAIT_SECONDS", 3600)

    async def run():
        bundle, wire = await after_the_first_run()
        for message in [START, *DRAWINGS]:
            await bundle.send(message)
        assert wire == []
        await bundle.send(last)
        assert wire == [START, *DRAWINGS, last]
        await bundle.send(DRAWINGS[0])  # between runs, nothing waits
        assert wire[-1] == DRAWINGS[0]

    finish(run())


def test_a_slow_run_shows_its_progress_in_order(monkeypatch):
    monkeypatch.setattr(bundling, "LONGEST_WAIT_SECONDS", 0)

    async def run():
        bundle, wire = await after_the_first_run()
        for message in [START, *DRAWINGS[:10]]:
            await bundle.send(message)
        while not wire:
            await asyncio.sleep(0)
        for message in DRAWINGS[10:]:
            await bundle.send(message)
        assert wire == [START, *DRAWINGS]

    finish(run())


def test_a_visitor_who_leaves_during_a_run_leaves_no_traceback(monkeypatch, caplog):
    monkeypatch.setattr(bundling, "LONGEST_WAIT_SECONDS", 0)

    async def run():
        tried = asyncio.Event()

        async def closed(message):
            if message == START:
                tried.set()
                raise ConnectionResetError

        bundle = bundling.Bundle(closed)
        await bundle.send(END)
        await bundle.send(START)
        await tried.wait()

    finish(run())
    gc.collect()  # a task's unseen failure is logged when the task is freed
    assert not caplog.records
