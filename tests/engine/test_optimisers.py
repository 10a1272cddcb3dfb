import torch

from egan_core.engine.optimisers import Adam, Sgd


def test_adam_agrees_with_torchs_when_weights_take_turns(device):
    ours = [
        torch.randn(shape, device=device, requires_grad=True) for shape in [(3, 40), (7,), (1,)]
    ]
    theirs = [weight.detach().clone().requires_grad_() for weight in ours]
    adam, reference = Adam(ours, 0.05, 0.01), torch.optim.Adam(theirs, 0.05, weight_decay=0.01)
    for step in range(20):
        for weights in (ours, theirs):
            (weights[0].sin().sum() * weights[1 + step % 3 // 2].cos().sum()).backward()
        adam.step()
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_sgd_agrees_with_torchs(device):
    ours = [torch.randn(3, 40, device=device, requires_grad=True)]
    theirs = [ours[0].detach().clone().requires_grad_()]
    sgd, reference = Sgd(ours, 0.05, 0.01), torch.optim.SGD(theirs, 0.05, 0.9, weight_decay=0.01)
    for _ in range(20):
        for weights in (ours, theirs):
            weights[0].sin().sum().backward()
        sgd.step()
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
