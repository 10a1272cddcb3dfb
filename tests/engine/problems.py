import torch

from egan_core.data.splits import split_roles
from egan_core.engine.problem import Problem
from egan_core.spec.trials import DataSpec


def problem_of(dataset, device="cpu", layers=3, **spec):
    spec = DataSpec(**{"fingerprint": "", "split": 0, "metric": "accuracy"} | spec)
    return Problem.build(dataset, split_roles(dataset, 0), spec, layers, torch.device(device))
