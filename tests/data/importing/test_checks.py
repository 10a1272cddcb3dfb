"""The data check, and the messages for input that cannot be used."""

import gzip
import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

from egan_core.data.dataset import TEST, TRAIN, UNUSED, VALIDATION
from egan_core.data.importing import assembly, files
from egan_core.data.splits import split_roles
from tests.data.importing.people import pairs, tables

NODES, EDGES = tables()


def changed(column, row, value, frame=NODES):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


def more_edges(*rows):
    return pd.concat([EDGES, pd.DataFrame(rows, columns=EDGES.columns)])


def test_a_clean_graph_has_no_warnings(load):
    report = load(NODES, EDGES).report
    assert (report.warnings, report.info.metric) == ([], "accuracy")


@pytest.mark.parametrize(
    ("nodes", "edges", "expected"),
    [
        (
            NODES,
            more_edges(("NA", "Bob")),
            "unknown nodes: 1 of 81, such as to 'Bob' in e.csv, row 82",
        ),
        (NODES, more_edges(("José", "NA")), "Duplicate edges, counted once: 1"),
        (NODES, more_edges(("NA", "José")), "Direction is not used: 79 of the 80"),
        (NODES, more_edges(("NA", "NA")), "Self-loops, left out: 1"),
        (NODES, EDGES.assign(weight=0.5), "not used: 'weight'"),
        (NODES, EDGES[~EDGES.isin(["NA"]).any(axis=1)], "Isolated nodes: 1 of 40"),
        (pd.concat([NODES, NODES[:2]]), EDGES, "same node, counted once: 2"),
        (changed("age", 3, None), EDGES, "Missing values, in 'age' (1)"),
        (changed("age", 3, "NA"), EDGES, "Missing values, in 'age' (1)"),
        (changed("age", 3, "old"), EDGES, "'old' in n.csv, row 5 is not one"),
        (
            changed("city", 3, "NA"),
            EDGES,
            "'NA' in 'city' is kept as text, but it may mean missing",
        ),
        (changed("label", 3, "pink"), EDGES, "'pink' (1)"),
        (changed("label", 3, "RED"), EDGES, "kept apart: 'RED' and 'red'"),
        (changed("label", 3, None), EDGES, "Unlabelled nodes: 1 of 40"),
        (NODES.assign(code=NODES.label.str[0]), EDGES, "gives the class away: 'code'"),
        (NODES.assign(z=NODES.label.str.len() + NODES.score / 9), EDGES, "class away: 'z'"),
        (NODES.assign(who="Ann " + NODES.id.str.title()), EDGES, "names or identifiers: 'who'"),
        (NODES.assign(user_id=range(500, 580, 2)), EDGES, "names or identifiers: 'user_id'"),
        (NODES[["id", "label"]], EDGES, "structural"),
    ],
)
def test_the_check_names_what_it_finds(nodes, edges, expected, save, load):
    assert expected in load(save(n_csv=nodes, e_csv=edges)).check


def test_imbalance_changes_the_metric(load):
    found = load(NODES.assign(label=["rare"] * 6 + ["usual"] * 34), EDGES)
    assert (found.report.info.metric, "'usual' has 85%" in found.check) == ("macro_f1", True)


def test_nodes_without_a_class_are_in_no_part_of_any_split(load):
    found = load(NODES[["id", "label"]][10:], EDGES)
    assert (found.pairs, found.report.labelled) == (pairs(EDGES), 30)
    for split in range(3):
        unused = split_roles(found.dataset, split) == UNUSED
        assert set(np.array(found.names.ids)[unused]) == set(NODES.id[:10])


def test_missing_words_never_touch_ids(load):
    found = load(changed("label", 5, "na"), EDGES, missing="NA")
    assert (found.report.labelled, found.classes["NA"]) == (39, "green")


def test_a_split_column_is_followed_and_completed(load):
    parts = np.resize(["Train", "train", "val", "test"], 40)
    found = load(NODES.assign(part=parts), EDGES)
    roles = pd.Series(found.dataset.roles[0], found.names.ids)[NODES.id]
    assert roles.tolist() == [TRAIN, TRAIN, VALIDATION, TEST] * 10
    assert (found.report.info.splits, "part" in found.report.columns) == (1, False)
    found = load(NODES.assign(part=np.where(parts == "test", "test", "train")), EDGES)
    assert np.bincount(found.dataset.roles[0]).tolist() == [0, 24, 6, 10]


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("nodes.csv", data)
    return packed.getvalue()


def npz(**arrays):
    np.savez(packed := io.BytesIO(), **arrays)
    return packed.getvalue()


TEXT = NODES.to_csv(index=False)


@pytest.mark.parametrize(
    ("nodes", "options", "expected"),
    [
        ("", {}, "n.csv is empty"),
        ("\n \n", {}, "n.csv is empty"),
        (NODES[:0], {}, "n.csv has a header but no rows"),
        (NODES.assign(label="red"), {}, "'label' has only one class"),
        (NODES.assign(label="red"), {"label": "label"}, "has only one class, 'red'"),
        (NODES, {"label": "score"}, "classes that repeat"),
        (NODES, {"label": "id"}, "holds ids"),
        (
            NODES,
            {"label": "colour"},
            "no column 'colour' in n.csv. Choose with --label, from: 'id'",
        ),
        (NODES, {"drop": "colour"}, "no column 'colour'"),
        (NODES, {"colour": "x"}, "Unknown option"),
        (NODES, {"split_column": "city"}, "Write train, validation or test"),
        (NODES.assign(y=NODES.member), {}, "--label, from: 'label', 'y'"),
        (pd.concat([NODES, changed("age", 1, 5)[1:2]]), {}, "row 42: node 'NA' has age '5', but"),
        (changed("score", 2, "-inf"), {}, "n.csv, row 4: score is -inf"),
        (changed("age", 2, "1,234"), {}, "n.csv, row 4: '1,234'"),
        (changed("id", 2, None), {}, "n.csv, row 4: the id in 'id' is missing"),
        (NODES.assign(id="x" + NODES.id), {}, "No edge of e.csv joins nodes of n.csv"),
        (TEXT + "7,1,2,0,Bay, South,red\n", {}, "n.csv, row 42: 7 cells"),
        (TEXT + '7,1,2,0,Bay,"red\n8,1,2,0,Bay,red\n', {}, "n.csv, row 42: a quote"),
        (TEXT.replace("score", "Age"), {}, "two columns named 'age'"),
        (pickle.dumps(NODES), {}, "is a pickle"),
        (gzip.compress(pickle.dumps(NODES)), {}, "is a pickle"),
        (bytes(range(256)), {}, "not a format that EGAN reads"),
        ("id," * 30_000 + "\n", {}, "limit of 20,000 columns"),
    ],
    ids=range(24),
)
def test_bad_tables(nodes, options, expected, save, refusal):
    nodes = nodes.assign(score=1) if expected.endswith("'1,234'") else nodes
    assert expected in refusal(save(n_csv=nodes, e_csv=EDGES), **options)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"e_csv": EDGES}, "A class column is needed"),
        ({"n_csv": NODES}, "n.csv is the only table"),
        ({}, "nothing to import"),
        ({"g_npz": npz(x=np.array([{}]), edge_index=[[0], [0]])}, "pickled"),
        ({"g_npz": npz(y=[0, 1], edge_index=[[0, 1], [1, 2]])}, "edge 1: edge_index has [1, 2]"),
        (
            {"g_npz": npz(x=[1, np.inf], y=[0, 1], edge_index=[[0], [1]])},
            "node 1: feature 0 is inf",
        ),
        ({"g_npz": npz(edge_index=[[0], [10**12]])}, "limit of 20,000,000 nodes"),
        (
            {"g_graphml": '<!DOCTYPE a [<!ENTITY b "c">]><graphml>&b;</graphml>'},
            "EntitiesForbidden",
        ),
        ({"g_json": "[" * 100_000}, "Cannot read g.json"),
    ],
)
def test_bad_files(files, expected, save, refusal):
    assert expected in refusal(save(**files))


def test_limits(save, refusal, monkeypatch):
    monkeypatch.setattr(files, "_ALWAYS_UNPACKED", 1000)
    for bomb in gzip.compress(b"0" * 10**7), zipped(b"0" * 10**7):
        assert "unpacked bytes" in refusal(save(n_bin=bomb))
    monkeypatch.setattr(assembly, "MAX_EDGES", 79)
    assert "limit of 79 edges" in refusal(NODES, EDGES)
    with (huge := save() / "huge.csv").open("wb") as file:
        file.truncate(2_000_000_001)
    assert "limit of 2,000,000,000 bytes" in refusal(huge)
