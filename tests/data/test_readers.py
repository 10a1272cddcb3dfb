import shutil

import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric import datasets as pyg
from torch_geometric.data import Batch
from torch_geometric.utils import remove_self_loops, to_undirected

from egan_core.data import catalog
from egan_core.data.dataset import TEST, TRAIN, VALIDATION
from egan_core.data.library import Library
from tests import samples
from tests.data.serving import redirect


def read_with_pyg(name, raw, scratch):
    """PyG writes beside the raw files, so it gets a copy."""
    lower = name in ("Texas", "Wisconsin", "Minesweeper", "Tolokers")
    shutil.copytree(raw, scratch / (name.lower() if lower else name) / "raw")
    if name.startswith("PPI"):
        parts = [pyg.PPI(scratch / name, split) for split in ("train", "val", "test")]
        data = Batch.from_data_list([graph for part in parts for graph in part])
        role = np.repeat(range(3), [len(part.x) for part in parts])
        data.train_mask, data.val_mask, data.test_mask = (torch.tensor(role == i) for i in range(3))
        return data
    if name in ("Actor", "Reddit"):
        return getattr(pyg, name)(scratch / name)[0]
    for names, loader in {
        ("Cora", "CiteSeer", "PubMed"): pyg.Planetoid,
        ("CS", "Physics"): pyg.Coauthor,
        ("Computers", "Photo"): pyg.Amazon,
        ("Texas", "Wisconsin"): pyg.WebKB,
        ("Minesweeper", "Tolokers"): pyg.HeterophilousGraphDataset,
    }.items():
        if name in names:
            return loader(scratch, name)[0]
    return Batch.from_data_list(list(pyg.TUDataset(scratch, name)))


def dense(features):
    return features.toarray() if sparse.issparse(features) else features


def assert_same(ours, theirs):
    assert np.array_equal(dense(ours.features), theirs.x)
    assert np.array_equal(ours.labels, theirs.y)
    edges = to_undirected(remove_self_loops(theirs.edge_index)[0])
    assert np.array_equal(ours.adjacency.tocoo().coords, edges)
    if ours.graph_offsets is not None:
        assert np.array_equal(ours.graph_offsets, theirs.ptr)
    if (roles := ours.public_roles if ours.roles is None else ours.roles) is not None:
        for role, name in [(TRAIN, "train"), (VALIDATION, "val"), (TEST, "test")]:
            assert np.array_equal((roles == role).T.squeeze(), theirs[f"{name}_mask"])


REAL = "Cora CiteSeer CS Computers Texas Actor Minesweeper PROTEINS DD MUTAG ENZYMES PPI_toy"


@pytest.mark.parametrize("name", REAL.split())
def test_real_files_are_read_as_pyg_reads_them(name, real_data, tmp_path):
    library = Library(real_data(name), tmp_path / "converted")
    published, ours = library.info(name).size, library.load(library.prepare(name))
    assert_same(ours, read_with_pyg(name, library.raw / name / "raw", tmp_path))
    assert published is None or vars(ours.size) == pytest.approx(vars(published), abs=0.001)


@pytest.mark.parametrize("name", ["Digits", "Counting"])
def test_built_in_sets_have_their_listed_size(name, library):
    assert library.load(library.prepare(name)).size == catalog.CATALOG[name.lower()].info.size


def zipped(write, archive, inner="."):
    def serve(folder):
        (folder / "loose" / inner).mkdir(parents=True)
        write(folder / "loose" / inner)
        shutil.make_archive(folder / archive, "zip", folder / "loose")

    return serve


GENERATED = {
    "PubMed": lambda folder: samples.write_planetoid(folder, "pubmed"),
    "Photo": lambda folder: samples.write_gnn_benchmark(folder, "amazon_electronics_photo.npz"),
    "Physics": lambda folder: samples.write_gnn_benchmark(folder, "ms_academic_phy.npz"),
    "Wisconsin": lambda folder: samples.write_webkb(folder, "wisconsin"),
    "Tolokers": lambda folder: samples.write_heterophilous(folder, "tolokers.npz"),
    "PPI": zipped(samples.write_ppi, "ppi"),
    "Reddit": zipped(samples.write_reddit, "reddit"),
    "MUTAG": zipped(lambda folder: samples.write_tu(folder, "MUTAG"), "MUTAG", "MUTAG"),
}


@pytest.mark.parametrize("name", GENERATED)
def test_downloaded_files_are_read_as_pyg_reads_them(name, server, library, monkeypatch, tmp_path):
    GENERATED[name](server.folder)
    redirect(monkeypatch, server, name)
    ours, raw = library.load(library.prepare(name)), library.raw / name / "raw"
    assert_same(
        ours,
        read_with_pyg(name, raw if any(server.folder.glob("*.zip")) else server.folder, tmp_path),
    )


def test_arxiv_is_read_with_its_own_split(server, library, monkeypatch):
    zipped(samples.write_arxiv, "arxiv", "arxiv")(server.folder)
    redirect(monkeypatch, server, "ogbn-arxiv")
    ours, (x, edges, labels) = library.load(library.prepare("Arxiv")), samples.communities()
    assert np.array_equal(ours.features, x)
    assert np.array_equal(ours.labels, labels)
    assert ours.roles.tolist() == [[TRAIN] * 50 + [VALIDATION] * 50 + [TEST] * 50]
    pairs = {(u, v) for ends in (edges, edges[::-1]) for u, v in ends.T.tolist() if u != v}
    assert set(zip(*ours.adjacency.nonzero(), strict=True)) == pairs


def test_molhiv_is_read_with_its_scaffold_split(server, library, monkeypatch):
    zipped(samples.write_molhiv, "hiv", "hiv")(server.folder)
    redirect(monkeypatch, server, "ogbg-molhiv")
    ours, (kinds, edges, labels, offsets) = (
        library.load(library.prepare("molhiv")),
        samples.collection(),
    )
    assert np.array_equal(ours.features, np.hstack([np.eye(3)[kinds], np.eye(2)[kinds % 2]]))
    assert set(zip(*ours.adjacency.nonzero(), strict=True)) == set(map(tuple, edges.T))
    assert (ours.labels.tolist(), ours.graph_offsets.tolist()) == (
        labels.tolist(),
        offsets.tolist(),
    )
    assert ours.roles.tolist() == [[TRAIN] * 20 + [VALIDATION] * 10 + [TEST] * 10]
    assert library.info("molhiv").metric == "roc_auc"


def test_any_tu_set_is_fetched_by_name_and_degrees_stand_in_for_features(
    server, library, monkeypatch
):
    zipped(lambda f: samples.write_tu(f, "IMDB-B", node_labels=False), "IMDB-B", "IMDB-B")(
        server.folder
    )
    monkeypatch.setattr(catalog, "TU_URL", server.url)
    ours = library.load(library.prepare("TU:IMDB-B"))
    assert np.array_equal(dense(ours.features).argmax(1), ours.adjacency.sum(1))
    assert library.info("imdb-b").size == ours.size


def test_tu_attributes_serve_where_there_are_no_node_labels(library):
    samples.write_tu(
        samples.raw_folder(library.raw, "Own"), "Own", node_labels=False, attributes=True
    )
    features, kinds = library.load(library.prepare("own")).features, samples.collection()[0]
    np.testing.assert_allclose(features[:, 0], (kinds - kinds.mean()) / kinds.std(), atol=1e-5)
