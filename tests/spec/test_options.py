from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egan_core import Architecture, UserError
from egan_core.data.catalog import CATALOG
from egan_core.spec.macro import MacroSpace
from egan_core.spec.models import parse_model
from egan_core.spec.names import LAYER_AGGREGATORS, READOUTS
from egan_core.spec.presets import search_options, train_options
from egan_core.spec.space import SearchSpace


def test_the_papers_space_has_its_size():
    assert search_options(CATALOG["cora"].info).search_space.size == 20_736


@given(layers=st.integers(1, 16), data=st.data())
def test_the_text_form_round_trips(layers, data):
    space = SearchSpace.uniform(layers, layer_aggregators=LAYER_AGGREGATORS, readouts=READOUTS)
    space = data.draw(st.sampled_from([space, space.widened(), MacroSpace.whole(layers)]))
    picks = [data.draw(st.integers(0, len(slot.choices) - 1)) for slot in space.slots]
    architecture = space.architecture(picks)
    assert parse_model(str(architecture)) == architecture
    assert architecture.space.architecture([0] * len(architecture.space.slots)) == architecture


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (" GCN, gat,gin / 1,0 / Concat", "gcn,gat,gin/1,0/concat"),
        ("gcn,gcn", "gcn,gcn/0/none"),
        ("gcn,gcn/1/none", "gcn,gcn/0/none"),
        ("gin//max/sum", "gin//max"),
        ("ppr/Norm=batch", "ppr//none/norm=batch"),
        ("gcn//max/input=1/mean/residual=none", "gcn//max/mean/input=1"),
    ],
)
def test_other_spellings_are_understood(text, canonical):
    assert str(Architecture.parse(text)) == canonical


@given(st.lists(st.sampled_from(["gcn", "max", "none", ",", "/", "0", "1", " "])).map("".join))
def test_any_text_is_parsed_or_raises_only_a_user_error(text):
    with suppress(UserError):
        parsed = Architecture.parse(text)
        assert len(parsed.skips) == len(parsed.aggregators) - 1 == text.split("/")[0].count(",")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cora", (5, 600, 600, 5, 0.005, 1, "accuracy")),
        ("ppi", (5, 150, 600, 5, 0.005, 1, "micro_f1")),
        ("dd", (5, 150, 100, 5, 0.01, 1, "accuracy")),
        ("reddit", (5, 600, 600, 5, 0.005, 0.15, "micro_f1")),
        ("minesweeper", (5, 600, 600, 5, 0.005, 1, "roc_auc")),
    ],
)
def test_the_paper_preset_has_the_papers_settings(name, expected):
    o = search_options(CATALOG[name].info, preset="paper")
    assert (
        o.searches,
        o.epochs,
        o.train_epochs,
        o.repeats,
        o.learning_rate,
        o.proxy,
        o.metric,
    ) == expected
    assert (o.dropout, o.weight_decay, o.patience) == (0.5, 5e-4, 0)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("cora", {"layers": 17}, "layers cannot be 17"),
        ("cora", {"hidden": 33}, "multiple of 2"),
        ("cora", {"dropout": float("nan")}, "dropout"),
        ("cora", {"aggregators": "gcn,gnn"}, "'gnn'.*sage_sum"),
        ("cora", {"aggregators": []}, "at least 1"),
        ("cora", {"epoch": 3}, "Unknown option 'epoch'"),
        ("cora", {"split": -1}, "number from 0"),
        ("cora", {"readouts": ["max"]}, "labels nodes"),
        ("cs", {"split": "public"}, "no public split"),
        ("dd", {"split": 10}, "splits 0 to 9"),
        ("cora", {"space": "graphnas"}, "one width"),
        ("dd", {"proxy": 0.5}, "has many"),
    ],
)
def test_a_wrong_option_is_explained(name, given, message):
    with pytest.raises(UserError, match=message):
        search_options(CATALOG[name].info, **given)


@pytest.mark.parametrize(
    ("arch", "message"),
    [
        ("gcn,gcn/1,1/max", "one skip"),
        ("gnn", "Unknown aggregator"),
        ("gcn/max", "Cannot read"),
        ("gcn/norm=group", "Unknown norm"),
        ("gat:sum", "Cannot read"),
        ("gat:sum:elu:3:64", "Unknown heads"),
        ("asap", "labels nodes"),
    ],
)
def test_a_wrong_architecture_is_explained(arch, message):
    with pytest.raises(UserError, match=message):
        train_options(CATALOG["cora"].info, arch=arch)
