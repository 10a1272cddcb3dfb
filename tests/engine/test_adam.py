import torch

from egan_core.engine.adam import Adam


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
