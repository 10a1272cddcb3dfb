"""Every dataset that EGAN knows by name: what it is, where it comes from and how it is read."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from egan_core.data.download import Remote
from egan_core.spec.datasets import FOLDS, DatasetInfo, Size

if TYPE_CHECKING:
    from egan_core.data.dataset import Dataset

TU_URL = "https://www.chrsmrrs.com/graphkerneldatasets"
PPI_FILES = tuple(
    f"{split}_{part}"
    for split in ("train", "valid", "test")
    for part in ("graph.json", "feats.npy", "labels.npy", "graph_id.npy")
)
_PINNED = tomllib.loads(Path(__file__).with_name("checksums.toml").read_text())


@dataclass(frozen=True)
class Source:
    """`read` needs `files` in its folder. They are the `remotes`, or are inside a remote zip."""

    info: DatasetInfo
    read: Callable[[Path], "Dataset"]
    files: tuple[str, ...] = ()
    remotes: tuple[Remote, ...] = ()

    @property
    def folder(self) -> str:
        """A TU set outside the catalog is named TU:NAME until it has been downloaded."""
        return self.info.name.removeprefix("TU:")


def _read(reader: str, *arguments: Any) -> Callable[[Path], "Dataset"]:
    def read(folder: Path) -> "Dataset":
        from egan_core.data import readers  # Listing datasets should not wait for scipy.

        return getattr(readers, reader)(folder, *arguments)

    return read


def _generate(name: str, _: Path) -> "Dataset":
    from egan_core.data import builtin

    return getattr(builtin, name.lower())()


def _size(
    nodes: int, edges: int, features: int, classes: int, density: float = 1, graphs: int = 1
) -> Size:
    return Size(
        nodes=nodes, edges=edges, features=features, classes=classes, density=density, graphs=graphs
    )


def _builtin(name: str, size: Size, about: str, credit: str) -> Source:
    info = DatasetInfo(name=name, task="node", size=size, about=about, credit=credit)
    return Source(info, partial(_generate, name))


def _pinned(name: str, size: Size, about: str, credit: str, read: Any, **facts: Any) -> Source:
    folder, files = _PINNED[name]["folder"], _PINNED[name]["files"]
    remotes = tuple(Remote(f"{folder}/{file}", checksum) for file, checksum in files.items())
    info = DatasetInfo(name=name, task="node", size=size, about=about, credit=credit, **facts)
    return Source(info, read, tuple(files), remotes)


def _planetoid(name: str, size: Size, about: str) -> Source:
    credit, read = "Sen et al. 2008; Yang et al. 2016", _read("planetoid", name.lower())
    return _pinned(name, size, about, credit, read, public_split=True)


def _coauthor(name: str, size: Size, field: str) -> Source:
    about = f"Authors in {field}, linked by joint papers and classed by their main field."
    read = _read("gnn_benchmark", *_PINNED[name]["files"])
    return _pinned(name, size, about, "Shchur et al. 2018", read)


def _amazon(name: str, size: Size, goods: str) -> Source:
    about = f"{goods}, linked when often bought together and classed by category."
    read = _read("gnn_benchmark", *_PINNED[name]["files"])
    return _pinned(name, size, about, "McAuley et al. 2015; Shchur et al. 2018", read)


def _webkb(name: str, size: Size) -> Source:
    about = f"Web pages of a university in {name}, with their links, classed by kind of page."
    return _pinned(name, size, about, "CMU WebKB; Pei et al. 2020", _read("geom_gcn"))


def _heterophilous(name: str, size: Size, about: str) -> Source:
    read = _read("heterophilous", *_PINNED[name]["files"])
    return _pinned(name, size, about, "Platonov et al. 2023", read, metric="roc_auc", splits=10)


def tu_source(
    name: str,
    size: Size | None = None,
    about: str = "A graph classification set in the TU format.",
    credit: str = "TUDataset, Morris et al. 2020",
) -> Source:
    info = DatasetInfo(name=name, task="graph", size=size, about=about, credit=credit, splits=FOLDS)
    files = tuple(f"{name}_{part}.txt" for part in ("A", "graph_indicator", "graph_labels"))
    return Source(info, _read("tu", name), files, (Remote(f"{TU_URL}/{name}.zip"),))


def ppi_source(
    name: str,
    size: Size | None = None,
    about: str = "A multi-label set in PPI's format, tested on unseen graphs.",
    credit: str = "Found in the data folder",
    *remotes: Remote,
) -> Source:
    info = DatasetInfo(
        name=name,
        task="multilabel",
        metric="micro_f1",
        size=size,
        about=about,
        credit=credit,
        splits=1,
    )
    return Source(info, _read("ppi"), PPI_FILES, remotes)


_SOURCES = (
    _planetoid(
        "Cora",
        _size(2708, 5278, 1433, 7, 0.0127),
        "Machine-learning papers and their citations, classed by topic.",
    ),
    _planetoid(
        "CiteSeer",
        _size(3327, 4552, 3703, 6, 0.0085),
        "Computer-science papers and their citations, classed by topic.",
    ),
    _planetoid(
        "PubMed",
        _size(19717, 44324, 500, 3, 0.1),
        "Papers on diabetes and their citations, classed by type.",
    ),
    _builtin(
        "Digits",
        _size(1797, 6309, 64, 10),
        "Handwritten digits, each linked to the five most similar.",
        "Alpaydin and Kaynak 1998, through scikit-learn",
    ),
    _builtin(
        "Counting",
        _size(3000, 14920, 8, 4),
        "A random graph whose classes count marked neighbours: sums can solve it, averages cannot.",
        "Generated by EGAN",
    ),
    _coauthor("CS", _size(18333, 81894, 6805, 15, 0.0088), "computer science"),
    _coauthor("Physics", _size(34493, 247962, 8415, 5, 0.004), "physics"),
    _amazon("Computers", _size(13752, 245861, 767, 10, 0.3484), "Computer goods"),
    _amazon("Photo", _size(7650, 119081, 745, 8, 0.35), "Photo goods"),
    _webkb("Texas", _size(183, 279, 1703, 5, 0.049)),
    _webkb("Wisconsin", _size(251, 450, 1703, 5, 0.056)),
    _pinned(
        "Actor",
        _size(7600, 26659, 932, 5, 0.0058),
        "Actors, linked when they share a Wikipedia page.",
        "Tang et al. 2009; Pei et al. 2020",
        _read("geom_gcn", True),
    ),
    _heterophilous(
        "Minesweeper",
        _size(10000, 39402, 7, 2),
        "A grid whose cells count the mines around them. Which cells are mines?",
    ),
    _heterophilous(
        "Tolokers",
        _size(11758, 519000, 10, 2),
        "Crowd workers, linked by shared tasks. Which were banned?",
    ),
    ppi_source(
        "PPI",
        _size(56944, 793632, 50, 121, graphs=24),
        "Protein interactions in 24 tissues, labelled by function and tested on unseen tissues.",
        "Zitnik and Leskovec 2017; Hamilton et al. 2017",
        Remote("https://data.dgl.ai/dataset/ppi.zip"),
    ),
    tu_source(
        "PROTEINS",
        _size(43471, 81044, 3, 2, graphs=1113),
        "Proteins as graphs of structure elements. Which are enzymes?",
        "Dobson and Doig 2003; Borgwardt et al. 2005",
    ),
    tu_source(
        "DD",
        _size(334925, 843046, 89, 2, 0.0112, 1178),
        "D&D: proteins as graphs of amino acids. Which are enzymes?",
        "Dobson and Doig 2003",
    ),
    tu_source(
        "MUTAG",
        _size(3371, 3721, 7, 2, graphs=188),
        "Molecules. Which cause mutations?",
        "Debnath et al. 1991",
    ),
    tu_source(
        "ENZYMES",
        _size(19580, 37282, 3, 6, graphs=600),
        "Enzymes, classed by the reaction that they catalyse.",
        "Borgwardt et al. 2005",
    ),
    Source(
        DatasetInfo(
            name="Reddit",
            task="node",
            metric="micro_f1",
            size=_size(232965, 57307946, 602, 41),
            about="Posts, linked by shared commenters and classed by community.",
            credit="Hamilton et al. 2017",
            splits=1,
        ),
        _read("reddit"),
        ("reddit_data.npz", "reddit_graph.npz"),
        (Remote("https://data.dgl.ai/dataset/reddit.zip"),),
    ),
    Source(
        DatasetInfo(
            name="ogbn-arxiv",
            task="node",
            size=_size(169343, 1157799, 128, 40),
            about="arXiv papers and their citations, classed by subject and split by year.",
            credit="Hu et al. 2020",
            splits=1,
        ),
        _read("ogb_nodes"),
        tuple(
            f"{name}.csv.gz"
            for name in ("edge", "node-feat", "node-label", "train", "valid", "test")
        ),
        (Remote("https://snap.stanford.edu/ogb/data/nodeproppred/arxiv.zip"),),
    ),
)
CATALOG = {source.info.name.lower(): source for source in _SOURCES}
ALIASES = {"d&d": "dd", "arxiv": "ogbn-arxiv", "ogbn_arxiv": "ogbn-arxiv", "computer": "computers"}
DEMO = "Counting"
