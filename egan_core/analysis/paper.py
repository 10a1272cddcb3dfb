"""What the EGAN paper reports: the test scores of Tables 2 to 4, 6, 10, 12 and 13, and Table 5.

They are references, not oracles: the paper's splits are not published, and its tables disagree.
"""

TRANSFER = ("Reddit", "ogbn-arxiv")
DATASETS = ("Cora", "CiteSeer", "PubMed", "CS", "Computers", "PPI", "DD", "PROTEINS", *TRANSFER)
_SCORES: dict[str, tuple[float | None, ...]] = {
    "gcn": (87.6, 76.6, 87.1, 93.5, 91.2, 93.3, 72.7, 72.7),
    "gcn_jk": (87.7, 77.1, 87.8, 94.9, 91.0, 93.4, 73.3, 73.0),
    "sage": (87.4, 76.0, 87.8, 93.3, 91.5, 97.2, 73.4, 73.4),
    "sage_jk": (88.4, 76.5, 88.2, 95.2, 91.8, 97.2, 72.8, 73.0),
    "gat": (87.2, 75.2, 85.7, 92.9, 91.7, 97.8, 71.3, 73.4),
    "gat_jk": (87.3, 75.3, 86.7, 93.4, 91.8, 97.8, 71.6, 74.5),
    "gin": (86.0, 73.4, 88.0, 92.1, 86.7, 95.9, 73.2, 73.6),
    "gin_jk": (87.0, 76.5, 88.3, 95.0, 91.3, 96.4, 73.3, 73.7),
    "geniepath": (86.7, 75.9, 88.0, 92.6, 86.1, 95.3, 70.4, 67.0),
    "geniepath_jk": (87.8, 75.9, 88.2, 92.5, 88.3, 96.4, 70.5, 69.4),
    "lgcn": (86.9, 75.4, 87.5, None, None, 77.2),
    "geom_gcn": (85.2, 78.0, 90.1),
    "random": (86.9, 78.2, 88.9, 93.9, 90.2, 98.8, 74.2, 73.1),
    "bayesian": (85.8, 76.5, 88.4, 94.3, 90.8, 99.0, 74.6, 67.6),
    # Table 13 shows that the GraphNAS of the other tables searches its own space.
    "graphnas_own": (88.4, 77.6, 89.0, 92.8, 90.0, 97.0, 71.9, 72.5),
    "graphnas_ws_own": (88.1, 76.1, 88.4, 93.1, 90.6, 95.8, 75.8, 75.2),
    "graphnas": (88.3, 77.1, 88.8, None, None, 98.9),
    "graphnas_ws": (89.0, 77.0, 89.4, None, None, 98.8),
    "egan": (90.0, 78.6, 90.0, 96.0, 92.0, 99.1, 77.9, 76.1),
    "With layer aggregators": (90.0, 75.9, 90.0, 94.7, 91.5, 99.0, 77.9, 76.1),
    "Without layer aggregators": (87.1, 75.1, 88.4, 93.7, 91.8, 97.4, 76.1, 75.8),
}
_OTHERS = {
    "DD": {"diffpool": 77.9, "sagpool": 76.2, "asap": 74.8},
    "PROTEINS": {"diffpool": 73.8, "sagpool": 72.4, "asap": 73.3},
    "Reddit": {"sage": 93.8, "sage_jk": 94.2, "random": 93.0, "bayesian": 94.2, "egan": 95.4},
    "ogbn-arxiv": {"gcn": 71.7, "sage": 71.5, "random": 69.1, "bayesian": 70.3, "egan": 71.5},
}
_TIMED = ("Cora", "CiteSeer", "PubMed", "PPI")
_SECONDS = {
    "random": (1500, 2694, 3174, 13934),
    "bayesian": (1631, 2895, 4384, 14543),
    "graphnas_own": (3240, 3665, 5917, 15940),
    "egan": (14, 35, 54, 298),
}


def search_seconds(dataset: str, method: str) -> int | None:
    return dict(zip(_TIMED, _SECONDS.get(method, ()), strict=False)).get(dataset)


def reported(dataset: str, method: str) -> float | None:
    """The paper's score from 0 to 1, if it has one."""
    by_dataset = dict(zip(DATASETS, _SCORES.get(method, ()), strict=False))
    score = by_dataset.get(dataset) or _OTHERS.get(dataset, {}).get(method)
    return score and round(score / 100, 3)
