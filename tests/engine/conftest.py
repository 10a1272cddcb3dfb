import pytest
import torch

from egan_core.engine.devices import use_threads
from egan_core.engine.primitives import sparse_torch

BACKENDS = ["numba", "torch", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(autouse=True)
def _threads(request):
    """The kernels are tested on two threads. Elsewhere these only slow tiny graphs down."""
    use_threads(2 if request.path.name == "test_primitives.py" else 1)


@pytest.fixture(params=BACKENDS)
def device(request, monkeypatch):
    """Each set of kernels, on every device at hand."""
    monkeypatch.setenv("EGAN_KERNELS", request.param)
    for limit, value in [
        ("_CHUNK", 5000),
        ("_DOT_EDGES", 100),
    ]:  # So that small graphs need pieces.
        monkeypatch.setattr(sparse_torch, limit, value)
    torch.manual_seed(0)
    return torch.device("cuda" if request.param == "cuda" else "cpu")
