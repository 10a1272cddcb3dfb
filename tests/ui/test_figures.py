import networkx as nx
import pytest

from egan_core import Architecture
from egan_core.analysis import tables
from egan_core.data.excerpt import excerpt
from egan_core.data.profile import profile
from egan_core.figures import dataset, search, theme
from egan_core.figures.dag import dag, dag_figure, differences
from egan_core.spec import names
from egan_core.spec.models import parse_model
from egan_core.spec.space import SearchSpace
from egan_core.spec.trials import Step
from tests import samples

go = pytest.importorskip("plotly.graph_objects")

SPACE = SearchSpace.uniform(2, ("gcn", "gin"), layer_aggregators=("max",))
STEPS = [Step(epoch, 1, 0.5, 1, "", (0.1, 0.9, 0.7, 0.3, 0.4, 0.6, 1, 1)) for epoch in (1, 2)]


def test_the_dag_has_the_architectures_edges():
    graph = dag(Architecture.parse("gcn,gat,gin/1,0/max/mean"), pools_graphs=True)
    assert set(graph.predecessors("Layer aggregator")) == {"Layer 1", "Layer 3"}
    order = [graph.nodes[slot]["choice"] for slot in nx.topological_sort(graph)]
    assert order == ["features", "gcn", "gat", "gin", "max", "mean", "classifier"]


def test_the_dag_shows_the_wide_spaces_parts():
    graph = dag(Architecture.parse("ppr,dense/0/concat/residual=add/norm=batch/input=1"))
    assert set(graph.predecessors("Layer aggregator")) == {"Input", "Layer 2"}
    assert graph.nodes["Layer 1"]["details"] == ("residual", "batch norm")


def test_only_what_differs_is_marked():
    texts = "gcn,gat/1/max", "gcn,gin/0/max", "gcn,gin/0/max/mean"
    models = [(Architecture.parse(text), text.endswith("mean")) for text in texts]
    assert differences(models) == {"Layer 2", "Skip Layer 1", "Readout"}
    assert differences(models[:1] * 2) == set()


def test_alpha_is_drawn_against_the_right_slot_and_choice():
    figure = go.Figure(search.alpha_now(tables.alphas(SPACE, STEPS)))
    drawn = {bar.name: dict(zip(bar.y, bar.x, strict=True)) for bar in figure.data}
    assert drawn == {
        "GCN": {"Layer 1": 0.1, "Layer 2": 0.7},
        "GIN": {"Layer 1": 0.9, "Layer 2": 0.3},
        "IDENTITY": {"Skip 1": 0.4},
        "ZERO": {"Skip 1": 0.6},
    }


def test_plotly_accepts_every_figure():
    data, curves = samples.dataset("node"), {"a": tables.curves(STEPS)}
    figures = [
        search.alpha_history(tables.alphas(SPACE, STEPS), 10, 2),
        search.score_curves(curves, "accuracy", 2),
        search.loss_curves(curves),
        dag_figure(Architecture.parse("gcn,gat/1/lstm")),
        dag_figure(parse_model("gat:sum:elu:4:64"), True, {"Layer 1"}),
        dag_figure(parse_model("lgcn")),
        dataset.class_shares({"a": profile(data)}),
        dataset.degree_shares({"a": profile(data)}),
        dataset.picture(excerpt(data)),
    ]
    assert all(go.Figure(figure).layout.height for figure in figures)


def test_every_aggregator_has_its_own_colour():
    assert len({theme.GREY, *map(theme.colour, names.AGGREGATORS)}) == len(names.AGGREGATORS) + 1
