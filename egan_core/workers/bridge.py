"""The one process that talks to Ray. A thread and an actor together behave as a local worker.

A dataset goes into the object store once. Steps and files come back as messages, so the cluster
needs no shared disk.
"""

import copy
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import ray
from ray.exceptions import RayError

from egan_core.data.dataset import Dataset
from egan_core.spec import machine
from egan_core.spec.errors import UserError, describe, reading, writing
from egan_core.spec.machine import Device
from egan_core.spec.paths import Artifacts
from egan_core.spec.trials import ENGINE_VERSION, PredictTrial
from egan_core.spec.versions import installed
from egan_core.workers.pool import ENVIRONMENT, Order

Files = dict[str, bytes]


def _release() -> str:
    return f"{installed('egan')} (engine {ENGINE_VERSION})"


class Relay:
    """The actor. It runs trials in a thread of their own, and keeps their news until asked."""

    def prepare(self) -> tuple[str, list[Device]]:
        from egan_core.engine import devices  # Only the actor may import torch.

        self._thread, self._news = ThreadPoolExecutor(1), SimpleQueue[tuple[str, Any]]()
        self._thread.submit(devices.warm_up).result()
        return _release(), devices.accelerators()

    def hold(self, dataset: Dataset) -> None:
        self._dataset = copy.deepcopy(dataset)  # The store's arrays are read-only.

    def start(self, order: Order, given: Files) -> None:
        self._thread.submit(self._run, order, given)

    def _run(self, order: Order, given: Files) -> None:
        from egan_core.workers import worker

        try:
            with tempfile.TemporaryDirectory() as scratch:
                for name, content in given.items():
                    Path(scratch, name).write_bytes(content)
                order = replace(order, dataset=self._dataset, artifacts=Artifacts(Path(scratch)))
                ending = worker.carry_out(order, self._news.put)
                made = (path for path in order.artifacts.files(order.trial.key) if path.exists())
                self._news.put(("files", {path.name: path.read_bytes() for path in made}))
        except Exception as error:
            ending = "failed", UserError(describe(error))
        self._news.put(ending)

    def receive(self) -> tuple[str, Any]:
        return self._news.get()


def _answer(pending: Any, connection: Connection) -> Any:
    """What an actor returns, unless the service first closes the connection."""
    while not ray.wait([pending], timeout=0.1)[0]:
        if connection.poll():
            raise EOFError
    return ray.get(pending)


def _given(order: Order) -> Files:
    """The files that a trial reads."""
    if not isinstance(order.trial, PredictTrial):
        return {}
    with reading(path := order.artifacts.weights(order.trial.weights)):
        return {path.name: path.read_bytes()}


def _relay(actor: Any, order: Order, connection: Connection) -> None:
    device = order.device.partition(":")[0]  # An actor sees only its own GPU.
    _answer(actor.start.remote(replace(order, device=device), _given(order)), connection)
    kind = None
    while kind not in ("done", "failed"):
        kind, value = _answer(actor.receive.remote(), connection)
        if kind != "files":
            connection.send((kind, value))
            continue
        for path in order.artifacts.files(order.trial.key):
            if path.name in value:
                with writing(path):
                    path.write_bytes(value[path.name])


def _work(connection: Connection, actor: Any, stored: Callable[[Any], Any]) -> None:
    """Take orders until the service closes the connection or the actor dies."""
    release, accelerators = _answer(actor.prepare.remote(), connection)
    if release != _release():
        raise UserError(f"A node has EGAN {release}, not {_release()}. Install the same on each.")
    connection.send(("ready", accelerators))
    held = None
    while True:
        order = connection.recv()
        try:
            if order.dataset != held:
                _answer(actor.hold.remote(stored(held := order.dataset)), connection)
            _relay(actor, order, connection)
        except UserError as error:
            connection.send(("failed", error))


def _nodes() -> list[dict[str, float]]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def _offer(kind: str) -> tuple[list[Device], int]:
    """The cluster's GPUs or else its nodes, and the number of workers that they hold."""
    nodes = _nodes()
    gpus, cpus = (sum(int(node.get(name, 0)) for node in nodes) for name in ("GPU", "CPU"))
    if kind in ("auto", "cuda") and gpus:
        if not (seen := ray.get(_actor("cuda").prepare.remote())[1]):
            raise UserError("torch finds none of the cluster's GPUs. Choose the device cpu.")
        return [replace(seen[0], name=f"cuda:{i}") for i in range(gpus)], gpus
    if kind not in ("auto", "cpu") or not cpus:
        raise UserError(f"The Ray cluster has no device {kind}. Add nodes, or choose another.")
    sizes = (node.get("memory", 2 * machine.cpu().memory) for node in nodes if node.get("CPU"))
    return [Device(f"cpu:{i}", "Ray node", size / 2) for i, size in enumerate(sizes)], cpus


def _actor(kind: str) -> Any:
    needs = {"num_gpus": 1, "num_cpus": 0} if kind == "cuda" else {"num_cpus": 1}
    return ray.remote(Relay).options(**needs, scheduling_strategy="SPREAD").remote()


def serve(control: Connection, address: str, kind: str) -> None:
    lock, put = threading.Lock(), cache(lambda folder: ray.put(Dataset.load(folder)))

    def stored(folder: Path) -> Any:
        with lock:
            return put(folder)

    def fail(error: Exception) -> None:
        with lock:
            control.send(("failed", describe(error)))

    def work(connection: Connection, actor: Any) -> None:
        try:
            with connection, suppress(EOFError, OSError):
                _work(connection, actor, stored)
        except UserError as error:
            fail(error)
        except RayError as error:  # The service takes the closed connection for a death.
            print(error, flush=True)
        ray.kill(actor)

    try:
        ray.init(address, runtime_env={"env_vars": ENVIRONMENT}, log_to_driver=False)
        control.send(("connected", None))
        devices, slots = _offer(kind)
    except Exception as error:
        return fail(error)
    control.send(("ready", (devices, slots)))
    needed = "GPU" if devices[0].kind == "cuda" else "CPU"
    with suppress(EOFError, OSError):
        while any(node.get(needed) for node in _nodes()):
            if control.poll(1):
                arguments = control.recv(), _actor(devices[0].kind)
                threading.Thread(target=work, args=arguments, daemon=True).start()
        fail(UserError(f"The Ray cluster has no {needed} left. Add a node, then resume the run."))
