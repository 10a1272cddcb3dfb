"""Finds the devices, and readies a process for running trials."""

from dataclasses import replace

import numba
import numpy as np
import torch

from egan_core.data.dataset import TRAIN, VALIDATION, Dataset
from egan_core.engine.problem import Problem
from egan_core.engine.training import Learner, train
from egan_core.spec.design import Design
from egan_core.spec.machine import Device, cpu
from egan_core.spec.names import AGGREGATORS
from egan_core.spec.options import Hyperparameters
from egan_core.spec.space import Architecture
from egan_core.spec.trials import DataSpec


def accelerators() -> list[Device]:
    """Every GPU that torch can use."""
    if (found := torch.accelerator.current_accelerator(check_available=True)) is None:
        return []
    if found.type != "cuda":
        return [Device(found.type, found.type.upper(), cpu().memory)]
    cards = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    return [Device(f"cuda:{i}", card.name, 0.8 * card.total_memory) for i, card in enumerate(cards)]


def use_threads(count: int) -> None:
    """Give numba and torch the same threads: on Linux they share one OpenMP pool."""
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    torch.set_num_threads(count)


def warm_up() -> None:
    """Compile every CPU kernel, or load it from numba's cache, by training a tiny network."""
    # Weight decay drives unused weights into the denormal range, where CPUs are very slow.
    # Threads inherit this flag, so it must be set before the first of them starts.
    torch.set_flush_denormal(True)
    use_threads(1)
    dataset = Dataset.build(np.eye(512, 4), [[0, 1], [1, 2]], np.arange(512) % 2)
    roles, spec = (
        np.array([TRAIN, VALIDATION] * 256),
        DataSpec(fingerprint="", split=0, metric="accuracy"),
    )
    architecture = Architecture(AGGREGATORS, (True,) * (len(AGGREGATORS) - 1), "max")
    space = replace(architecture.space, layer_aggregators=("max", "lstm"))
    problem = Problem.build(dataset, roles, spec, len(AGGREGATORS), torch.device("cpu"))
    next(train(Learner(problem, space, Hyperparameters(), 0), architecture, 1))
    next(train(Learner(problem, Design().space, Hyperparameters(), 0), Design(), 1))
