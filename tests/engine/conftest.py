import pytest
import torch

BACKENDS = ["numba", "torch", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(params=BACKENDS)
def device(request, monkeypatch):
    """Each set of kernels, on every device at hand."""
    monkeypatch.setenv("EGAN_KERNELS", request.param)
    torch.manual_seed(0)
    return torch.device("cuda" if request.param == "cuda" else "cpu")
