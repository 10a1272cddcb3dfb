"""Every way of saving one graph gives that graph."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from egan_core.data import readers
from egan_core.data.dataset import TEST, TRAIN, VALIDATION
from tests.data.importing.people import pairs, tables

NODES, EDGES = tables()


def assert_is_the_graph(found):
    assert found.pairs == pairs(EDGES)
    assert found.classes == dict(zip(NODES.id, NODES.label, strict=True))
    expected = np.column_stack(
        [zscore(NODES.age), pd.get_dummies(NODES.city), NODES.member, zscore(NODES.score)]
    )
    # The order of the features follows the columns' names.
    columns = found.features.loc[NODES.id].to_numpy().T
    np.testing.assert_allclose(sorted(columns.tolist()), sorted(expected.T.tolist()), atol=1e-6)


def csv(frame, **how):
    return frame.to_csv(**{"index": False} | how)


SAVED = {
    "clean": csv,
    "tabs": lambda t: csv(t, sep="\t"),
    "spaces": lambda t: csv(t, sep=" "),
    "bars": lambda t: csv(t, sep="|"),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "all quoted": lambda t: csv(t, quoting=1),
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "windows": lambda t: csv(t, lineterminator="\r\n").encode("cp1252"),
    "utf-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "utf-16 without a mark": lambda t: csv(t).encode("utf-16-le"),
    "old mac": lambda t: csv(t, lineterminator="\r"),
    "stray spaces": lambda t: csv(t, sep=";").replace(";", " ; ").replace("\n", " \n"),
    "spaces before quotes": lambda t: csv(t, sep=";", quoting=1).replace(";", "; "),
    "capitals": lambda t: csv(t.rename(columns=str.upper)),
    "empty rows": lambda t: csv(t).replace("\n", "\n\n", 5) + "," * (t.shape[1] - 1) + "\n \n",
    "title": lambda t: (
        "Our club, its members, their ages, and so on, and on, and on, 2024\n\n" + csv(t)
    ),
    "padded title": lambda t: "Members" + "," * (t.shape[1] - 1) + "\n" + csv(t),
    "two-word title": lambda t: "Club members\n" + csv(t, sep=" "),
    "comments": lambda t: "# Made by a script\n% version 2\n" + csv(t) + "# The end\n",
    "header in a comment": lambda t: "# Our club\n# " + csv(t, sep="\t"),
    "separator line": lambda t: "sep=;\n" + csv(t, sep=";"),
    "trailing separators": lambda t: csv(t).replace("\n", ",\n"),
    "pandas index": lambda t: t.to_csv(),
    "r row names": lambda t: t.to_csv(sep=" ", index_label=False, quoting=2),
    "no header": lambda t: csv(t, header=False),
    "other names": lambda t: csv(t.rename(columns={"id": "who", "source": "a", "target": "b"})),
    "gzip": lambda t: gzip.compress(csv(t).encode()),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_tables_as_people_save_them(saved, save, load):
    assert_is_the_graph(load(save(b_txt=saved(NODES), a_txt=saved(EDGES))))


@pytest.mark.parametrize(
    ("node_names", "edge_names"),
    [
        ({"id": "Id", "label": "Class"}, {"source": "Source", "target": "Target"}),
        (
            {"id": "personId:ID(Person)", "label": ":LABEL", "age": "age:int"},
            {"source": ":START_ID(Person)", "target": ":END_ID(Person)"},
        ),
        ({"id": "~id", "label": "~label", "age": "age:Int"}, {"source": "~from", "target": "~to"}),
    ],
    ids=["gephi", "neo4j", "neptune"],
)
def test_headers_that_programs_write(node_names, edge_names, save, load):
    nodes, edges = NODES.rename(columns=node_names), EDGES.rename(columns=edge_names)
    if "Id" in nodes:  # Gephi's Label is a name.
        nodes["Label"], edges["Id"] = "Person " + NODES.id, edges.index
    assert_is_the_graph(load(save(one_csv=nodes, two_csv=edges.iloc[:, ::-1])))


def test_neo4j_id_spaces_and_apoc(save, load):
    found = load(
        save(
            people_csv=":ID(Person),:LABEL\n1,Person\n2,Person\n",
            films_csv=":ID(Film),:LABEL\n1,Film\n2,Film\n",
            roles_csv=":START_ID(Person),:END_ID(Film),:TYPE\n1,1,ACTED\n2,1,ACTED\n",
        )
    )
    assert found.pairs == {frozenset((f"person:{n}", "film:1")) for n in "12"}
    nodes = NODES.rename(columns={"id": "_id", "label": "_labels"})
    both = pd.concat([nodes, EDGES.set_axis(["_start", "_end"], axis=1)])
    assert_is_the_graph(load(save(all_csv=both)))


def test_workbook_parquet_zip_and_dataframes(save, load):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        EDGES.to_excel(writer, sheet_name="Links", index=False)
        NODES.to_excel(writer, sheet_name="People", index=False, startrow=2, startcol=1)
        writer.sheets["People"]["B1"] = "Our members"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("club/licensees.parquet", NODES.set_index("id").to_parquet())
        archive.writestr("club/edges.csv", csv(EDGES))
        archive.writestr("club/README.txt", "About this.")
        archive.writestr("club/LICENSE", "Free to use.")
        archive.writestr("__MACOSX/club/._edges.csv", b"\0\5")
    assert_is_the_graph(load(save(club_xlsx=book.getvalue())))
    assert_is_the_graph(load(save(club_zip=packed.getvalue())))
    assert_is_the_graph(load(EDGES, NODES.set_index("id")))
    assert_is_the_graph(load(NODES.sample(frac=1, random_state=0), EDGES[::-1]))


def test_several_tables_are_joined(save, load):
    folder = save(
        features_csv=NODES.drop(columns="label"),
        labels_csv=NODES[["id", "label"]][::-1],
        first_csv=EDGES[:30],
        second_csv=EDGES[30:],
    )
    assert_is_the_graph(load(folder))
    bare = {"header": False, "sep": " "}
    folder = save(
        a_txt=csv(NODES.drop(columns="label"), **bare),
        b_txt=csv(NODES[["id", "label"]], **bare),
        c_txt=csv(EDGES, **bare),
    )
    assert_is_the_graph(load(folder))


def graph():
    made = nx.from_pandas_edgelist(EDGES)
    nx.set_node_attributes(made, NODES.rename(columns={"label": "y"}).set_index("id").T.to_dict())
    return made


@pytest.mark.parametrize(
    ("name", "lines", "options"),
    [
        ("g_graphml", nx.generate_graphml, {}),
        ("g_gexf", nx.generate_gexf, {}),
        ("g_gml", nx.generate_gml, {"id": "label"}),
        ("g_json", lambda g: [json.dumps(nx.node_link_data(g))], {}),
        ("g_json", lambda g: [json.dumps(nx.cytoscape_data(g))], {}),
    ],
)
def test_files_that_networkx_writes(name, lines, options, save, load):
    assert_is_the_graph(load(save(**{name: "\n".join(lines(graph()))}), **options))


def test_networkx_graphs_and_edge_lists(save, load):
    assert_is_the_graph(load(graph()))
    club = nx.karate_club_graph()
    labels = "".join(f"{node}\t{side}\n" for node, side in club.nodes(data="club"))
    for found in load(club), load(save(a_txt="\n".join(nx.generate_edgelist(club)), b_txt=labels)):
        assert found.pairs == pairs(nx.to_pandas_edgelist(club))
        assert found.classes == {str(node): side for node, side in club.nodes(data="club")}


def test_edges_that_count_rows(save, load, refusal):
    nodes = NODES.drop(columns="id")
    found = load(save(n_csv=nodes, e_csv="source,target\n0,1\n1,39\n"))
    assert (found.classes["39"], "row numbers, from 0" in found.check) == (NODES.label[39], True)
    assert "--id" in refusal(save(n_csv=nodes, e_csv="source,target\n2,1\n1,39\n"))


def arrays():
    random = np.random.default_rng(0)
    part = np.arange(30) % 3
    return {
        "x": random.normal(5, 3, (30, 4)),
        "edge_index": random.integers(30, size=(2, 80)),
        "y": np.array([*np.resize([0, 1], 28), -1, -1]),
        **{f"{name}_mask": part == i for i, name in enumerate(["train", "val", "test"])},
    }


def test_npz_and_pyg(tmp_path, load):
    import torch
    from torch_geometric.data import Data

    given = arrays()
    np.savez(tmp_path / "g.npz", **given)
    for source in tmp_path / "g.npz", Data(**{k: torch.tensor(v) for k, v in given.items()}):
        found = load(source)
        assert found.pairs == pairs(pd.DataFrame(given["edge_index"].T))
        assert found.dataset.labels.tolist() == given["y"].tolist()
        assert found.dataset.roles.tolist() == [[*np.resize([TRAIN, VALIDATION, TEST], 28), 0, 0]]
        np.testing.assert_allclose(found.features, zscore(given["x"]), atol=1e-6)
    path = torch.tensor([[0, 1], [1, 2]])
    several = [Data(torch.ones(3 + n, 2), path, y=torch.tensor([n % 2])) for n in range(4)]
    found = load(several).dataset
    assert (found.graph_offsets.tolist(), found.labels.tolist()) == (
        [0, 3, 7, 12, 18],
        [0, 1, 0, 1],
    )


def test_a_tu_folder_matches_the_catalog_reader(real_data, load):
    folder = real_data("MUTAG") / "MUTAG"
    found, expected = load(folder).dataset, readers.tu(folder / "raw", "MUTAG")
    assert (found.adjacency != expected.adjacency).nnz == 0
    for part in ("features", "labels", "graph_offsets"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))


@pytest.mark.parametrize("holder", ["nodes", "graphs", "edges"])
def test_a_graph_id_makes_a_set_of_graphs(holder, load):
    """Rings and paths, each of which numbers its own nodes from 0."""
    shapes = {f"g{n}": (nx.cycle_graph if n % 2 else nx.path_graph)(4 + n) for n in range(12)}
    kinds = {name: "ring" if nx.cycle_basis(shape) else "path" for name, shape in shapes.items()}
    given = {
        "nodes": pd.DataFrame(
            [(g, n) for g in shapes for n in shapes[g]], columns=["graph_id", "id"]
        ),
        "edges": pd.concat(nx.to_pandas_edgelist(shapes[g]).assign(graph_id=g) for g in shapes),
        "graphs": pd.DataFrame({"graph_id": list(shapes)}),
    }
    given[holder]["label"] = given[holder].graph_id.map(kinds)
    used = {"edges", holder} | ({"nodes"} if holder == "graphs" else set())
    found = load(*(given[name].sample(frac=1, random_state=0) for name in sorted(used)))
    assert (found.classes, found.report.info.splits) == (kinds, 10)
    starts = found.dataset.graph_offsets
    for name, start, stop in zip(found.names.ids, starts, starts[1:], strict=False):
        part = found.dataset.adjacency[start:stop, start:stop].toarray()
        np.testing.assert_array_equal(part, nx.to_numpy_array(shapes[name]))


@pytest.mark.parametrize(
    ("folder", "label", "expected"),
    [
        ("cora_linqs", None, (2708, 5278, 7)),
        ("us_airports_csv", "state", (3376, 2834, 57)),
        ("air_routes_neptune_csv", "~label", (3749, 32496, 4)),
        ("air_routes_small_graphml", "region", (47, 695, 27)),
        ("usa_airports_edgelist", "label", (1190, 13599, 4)),
        ("football_gml", "value", (115, 613, 12)),
        ("miserables_nodelink_json", "group", (77, 254, 11)),
        ("diseasome_gexf", "type", (1419, 2738, 2)),
        ("stackoverflow_tags_csv", None, None),
        ("ca_grqc_snap", None, None),
    ],
)
def test_published_files(folder, label, expected, real_data, load, refusal):
    if not (path := real_data("Cora").parent / "user-files" / folder).is_dir():
        pytest.skip("needs user-files beside EGAN_DATA")
    if expected is None:
        assert "A class column is needed" in refusal(path)
    else:
        size = load(*path.iterdir(), label=label).dataset.size
        assert (size.nodes, size.edges, size.classes) == expected


def test_the_command(save, tmp_path, monkeypatch):
    monkeypatch.setenv("EGAN_HOME", str(tmp_path / "home"))
    folder = save(nodes_csv=NODES.rename(columns={"label": "team"}), edges_csv=EDGES)
    code = "import atexit, sys; from egan_core.cli.commands import main; "
    code += "atexit.register(lambda: 'torch' in sys.modules and print('torch')); main()"
    command = [sys.executable, "-c", code, "import", "club", *folder.iterdir(), "--json"]
    unclear = subprocess.run(command, capture_output=True, text=True)
    assert unclear.returncode == 2
    assert unclear.stderr.endswith("Choose with --label, from: 'city', 'team', 'member'.\n")
    flags = ["--label", "Team", "--drop", "age", "--drop", "city"]
    expected = {"nodes": 40, "edges": 80, "features": 2, "classes": 3, "labelled": 40}
    found = json.loads(subprocess.check_output([*command, *flags]))
    assert found.items() >= (expected | {"warnings": []}).items()
