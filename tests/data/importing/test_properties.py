import gzip
import io
import json
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egan_core import UserError
from egan_core.data.importing import pipeline, proposal, sources
from egan_core.spec.importing import ImportOptions
from tests.data.importing.people import Imported, pairs, tables

NODES, EDGES = tables()


def upload(name, content):
    data = content.to_csv(index=False).encode() if isinstance(content, pd.DataFrame) else content
    file = io.BytesIO(data)
    file.name = name
    return file


def read(*files):
    draft = pipeline.draft(sources.read(files, ImportOptions()), ImportOptions())
    return Imported(None, draft.dataset, draft.names)


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    nodes, edges = (
        each.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        for each in (NODES, EDGES)
    )
    found, expected = read(upload("b.csv", nodes), upload("a.csv", edges)), read(NODES, EDGES)
    assert (found.names, found.pairs) == (expected.names, expected.pairs)
    np.testing.assert_array_equal(found.dataset.features, expected.dataset.features)
    np.testing.assert_array_equal(found.dataset.labels, expected.dataset.labels)


IDS = st.text("019aAéß北-_.,;'\"/ ", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(max_examples=25)
@given(
    st.lists(IDS | st.sampled_from(["NA", "null", "1e5"]), min_size=40, max_size=40, unique=True)
)
def test_renamed_ids_give_the_same_graph(ids):
    renamed = dict(zip(NODES.id, ids, strict=True))
    nodes, edges = NODES.assign(id=ids), EDGES.map(renamed.get)
    found = read(upload("nodes.csv", nodes), upload("edges.csv", edges))
    assert (found.pairs, found.classes) == (pairs(edges), dict(zip(ids, NODES.label, strict=True)))
    expected = read(NODES, EDGES).features.loc[NODES.id]
    np.testing.assert_allclose(found.features.loc[ids], expected, atol=1e-6)


def whole_files():
    graph = nx.karate_club_graph()
    NODES.to_excel(book := io.BytesIO(), index=False)
    np.savez(arrays := io.BytesIO(), x=np.eye(4), y=[0, 1, 0, 1], edge_index=[[0, 1], [2, 3]])
    return {
        "n.csv": NODES.to_csv(index=False).encode(),
        "n.txt": NODES[:6].to_csv(index=False, header=False, sep=" ").encode(),
        "n.csv.gz": gzip.compress(NODES.to_csv(index=False).encode(), mtime=0),
        "n.parquet": NODES.to_parquet(),
        "n.xlsx": book.getvalue(),
        "g.npz": arrays.getvalue(),
        "g.graphml": "\n".join(nx.generate_graphml(graph)).encode(),
        "g.gexf": "\n".join(nx.generate_gexf(graph)).encode(),
        "g.gml": "\n".join(nx.generate_gml(graph)).encode(),
        "g.json": json.dumps(nx.node_link_data(graph)).encode(),
    }


WHOLE = whole_files()
JUNK = st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"#", b"[", b"inf", b"-1", b" "])


@pytest.mark.parametrize("name", WHOLE)
@settings(max_examples=15)
@given(st.floats(0, 1), st.integers(0, 30) | st.just(10**6), JUNK)
def test_damage_gives_a_message_or_a_sound_dataset(name, where, lost, junk):
    start = int(where * len(WHOLE[name]))
    damaged = upload(name, WHOLE[name][:start] + junk + WHOLE[name][start + lost :])
    with suppress(UserError):
        found = read(damaged, *([EDGES] if name.startswith("n") else []))
        assert np.isfinite(found.features).all(axis=None)
        assert len(set(found.names.ids)) == found.dataset.size.nodes


def test_the_page_gets_a_guess_where_the_command_asks():
    nodes = NODES.drop(columns="city").rename(columns={"label": "team"})
    found = proposal.propose(sources.read([EDGES, nodes], ImportOptions()), ImportOptions())
    assert found.guesses == {"label": "team"}
    assert found.roles == {"label": "team", "id": "id", "source": "source", "target": "target"}
