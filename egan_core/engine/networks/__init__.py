"""The networks that a learner can train: one kind for each kind of space."""

from egan_core.engine.batches import Shape
from egan_core.engine.networks.base import Network
from egan_core.engine.networks.design import DesignNetwork
from egan_core.engine.networks.macro import MacroNetwork
from egan_core.engine.networks.published import GeomGcn, Lgcn
from egan_core.engine.networks.supernet import Supernet
from egan_core.spec.design import DesignSpace
from egan_core.spec.macro import MacroSpace
from egan_core.spec.models import Space
from egan_core.spec.options import Hyperparameters
from egan_core.spec.space import SearchSpace


def build(space: Space, shape: Shape, options: Hyperparameters) -> Network:
    if isinstance(space, SearchSpace):
        return Supernet(space, shape, options)
    if isinstance(space, MacroSpace):
        return MacroNetwork(space, shape, options)
    if isinstance(space, DesignSpace):
        return DesignNetwork(space.only, shape, options)
    if space.name in ("lgcn", "geom_gcn"):
        return (Lgcn if space.name == "lgcn" else GeomGcn)(space, shape, options)
    from egan_core.engine.networks import pooling  # Importing PyG takes seconds.

    return (pooling.DiffPool if space.name == "diffpool" else pooling.TopK)(space, shape, options)
