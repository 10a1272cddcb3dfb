"""A trained network's outputs for every item of a dataset."""

import numpy as np
import torch
from torch import Tensor

from egan_core.data.outputs import EMBEDDED, Outputs
from egan_core.engine.networks.base import Classifier
from egan_core.engine.training import Learner
from egan_core.spec.models import Model


def outputs(learner: Learner, architecture: Model) -> Outputs:
    """Reads no label. Embeddings are caught on their way into the classifier."""
    problem, caught = learner.problem, list[Tensor]()
    count = len(problem.labels)
    logits = np.empty((count, problem.shape.classes), np.float32)
    wanted = np.sort(np.random.RandomState(0).permutation(count)[:EMBEDDED])
    embedded, embeddings = [], []
    hooks = [
        module.register_forward_pre_hook(lambda _, inputs: caught.append(inputs[0]))
        for module in learner.network.modules()
        if isinstance(module, Classifier)
    ]
    for role in problem.roles:
        values, items = (part.cpu().numpy() for part in learner.predict(architecture, role))
        logits[items] = values
        embedded.append(items[shown := np.isin(items, wanted)])
        embeddings.append(torch.cat(caught).cpu().numpy()[shown])
        caught.clear()
    for hook in hooks:
        hook.remove()
    vectors = np.concatenate(embeddings)[np.argsort(np.concatenate(embedded))]
    scaled = vectors / max(np.abs(vectors).max(), 1e-12)  # Into the range of half floats.
    return Outputs(logits, wanted, scaled.astype(np.float16))
