"""Many viewers of one live run, with more runs queued, on an app of its own on loopback.

A viewer speaks Streamlit's protocol as a browser does, and asks for each refresh when the page's
timer says so. A refresh lasts from that request until its last element has arrived.
"""

import argparse
import asyncio
import os
import random
import subprocess
import time
from typing import NamedTuple

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.harness import fresh_workspace, table, warm
from tests.processes import app_command, free_port, listening, under_way

_RESTARTED = ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Refresh(NamedTuple):
    ended: float
    seconds: float
    errors: int


class Viewer:
    def __init__(self, socket: ClientConnection, run: str) -> None:
        self.socket, self.request, self.interval = socket, BackMsg(), 1.0
        self.request.rerun_script.page_name = "run"
        self.request.rerun_script.query_string = f"run={run}"

    async def refresh(self) -> Refresh:
        start, errors, charts, state = time.monotonic(), 0, 0, self.request.rerun_script
        await self.socket.send(self.request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 60))
            kind, element = message.WhichOneof("type"), message.delta.new_element
            errors += element.HasField("exception") or element.alert.format == element.alert.ERROR
            charts += element.HasField("bidi_component")
            if kind == "auto_rerun":
                state.fragment_id, state.is_auto_rerun = message.auto_rerun.fragment_id, True
                self.interval = message.auto_rerun.interval
            elif kind == "navigation":
                state.page_script_hash = message.navigation.page_script_hash
            elif kind == "script_finished" and message.script_finished != _RESTARTED:
                return Refresh(now := time.monotonic(), now - start, errors + (not charts))


async def view(port: int, run: str, until: float, delay: float) -> list[Refresh]:
    await asyncio.sleep(delay)
    address, done = f"ws://127.0.0.1:{port}/_stcore/stream", []
    async with connect(address, subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        await (viewer := Viewer(socket, run)).refresh()
        while time.monotonic() < until:
            await asyncio.sleep(max(0, viewer.interval - (done[-1].seconds if done else 0)))
            done.append(await viewer.refresh())
    return done


async def measure(port: int, web: psutil.Process, run: str, viewers: int, seconds: float) -> None:
    start, draw, sizes = time.monotonic(), random.Random(0), []
    tasks = [view(port, run, start + seconds, draw.uniform(0, 10)) for _ in range(viewers)]
    watching = asyncio.gather(*tasks)
    for fifth in range(1, 6):
        await asyncio.sleep(start + fifth * seconds / 5 - time.monotonic())
        sizes.append(web.memory_info().rss)
    refreshes = [each for own in await watching for each in own]

    def row(title: str, part: list[Refresh], span: float, size: int) -> list[object]:
        waits = np.quantile([1000 * each.seconds for each in part], [0.5, 0.95, 1])
        cells = [f"{viewers * span / len(part):.1f} s", *(f"{wait:.0f} ms" for wait in waits)]
        return [title, len(part), *cells, sum(each.errors for each in part), f"{size / 1e6:.0f} MB"]

    rows = [
        row(
            f"{i * seconds / 300:g} to {(i + 1) * seconds / 300:g}",
            [each for each in refreshes if int(5 * (each.ended - start) / seconds) == i],
            seconds / 5,
            size,
        )
        for i, size in enumerate(sizes)
    ]
    header = "Minutes", "Refreshes", "One every", "Median", "95%", "Longest", "Errors", "Web memory"
    table(header, [*rows, row("All", refreshes, seconds, max(sizes))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, default=30, choices=range(1, 101), metavar="N")
    parser.add_argument("--minutes", type=float, default=15)
    arguments, port = parser.parse_args(), free_port()
    with fresh_workspace() as workspace:
        warm(workspace)
        live, *_ = [workspace.search("Counting", epochs=100_000, seed=seed) for seed in range(11)]
        under_way(workspace, live)
        environment = os.environ | {"EGAN_HOME": str(workspace.home)}
        with listening(app_command(port), port, env=environment, stdout=subprocess.DEVNULL) as app:
            web = psutil.Process(app.pid).children()[0]
            asyncio.run(measure(port, web, live.id, arguments.viewers, 60 * arguments.minutes))
        states = [run.state for run in workspace.runs()]
        print(f"\nAt the end: {states.count('running')} running, {states.count('queued')} queued.")


if __name__ == "__main__":
    main()
