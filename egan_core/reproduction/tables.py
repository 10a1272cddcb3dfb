"""The paper's tables, with our figures first and the paper's in brackets."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import pandas as pd

from egan_core.analysis import paper
from egan_core.analysis.comparison import preferred
from egan_core.analysis.leaderboard import ranked
from egan_core.spec.comparisons import FAMILIES
from egan_core.spec.findings import Standing
from egan_core.spec.names import label
from egan_core.spec.runs import Run
from egan_core.spec.text import points

Runs = Mapping[str, Run]  # By dataset.

_PAIRS = [name for family in FAMILIES for name in (family, f"{family}_jk")]
_RIVALS = ["random", "bayesian", "graphnas_own", "graphnas_ws_own", "egan"]
_SPACES = ["graphnas_own", "graphnas_ws_own", "graphnas", "graphnas_ws"]


def _cell(row: Standing, reported: float | None = None) -> str:
    spread = "" if row.test_std is None else f" ± {100 * row.test_std:.1f}"
    ours = "failed" if row.test is None else f"{100 * row.test:.1f}{spread}"
    return f"{ours} [{100 * reported:.1f}]" if reported else ours


def _table(columns: Mapping[str, Mapping[str, str]], first: str = "Method") -> pd.DataFrame:
    rows = list(dict.fromkeys(row for column in columns.values() for row in column))
    table = pd.DataFrame({name: cells for name, cells in columns.items() if cells}, index=rows)
    return table.fillna("–").rename_axis(first).reset_index()


def _scores(runs: Runs, methods: Sequence[str], joins_jk: bool = False) -> pd.DataFrame:
    """`joins_jk` gives a family's row to its better variant: ours on validation."""

    def column(dataset: str, run: Run) -> dict[str, str]:
        rows, cells = {row.method: row for row in run.results}, {}
        for method in methods:
            names = [method, f"{method}_jk"] if joins_jk else [method]
            if found := [rows[name] for name in names if name in rows]:
                theirs = max(paper.reported(dataset, name) or 0 for name in names)
                cells[label(method)] = _cell(preferred(found), theirs)
        return cells

    return _table({dataset: column(dataset, run) for dataset, run in runs.items()})


def _costs(runs: Runs) -> pd.DataFrame:
    def column(dataset: str, run: Run) -> dict[str, str]:
        cells = {}
        for row in run.results:
            if (theirs := paper.search_seconds(dataset, row.method)) and row.search_seconds:
                is_egan = row.method == "egan"  # The paper times one search.
                count = run.options["searches" if is_egan else "trials"]
                seconds = row.search_seconds / (count if is_egan else 1)
                what = "one search" if is_egan else f"{count} trials"
                cells[f"{row.title}, {what}"] = f"{seconds:.1f} [{theirs:,}]"
        return cells

    return _table({dataset: column(dataset, run) for dataset, run in runs.items()})


def _arms(runs: Runs) -> pd.DataFrame:
    columns = {
        dataset: {row.title: _cell(row, paper.reported(dataset, row.method)) for row in ranked(run)}
        for dataset, run in runs.items()
    }
    return _table(columns, "Variant")


def _proxies(proxies: Runs, wholes: Runs) -> pd.DataFrame:
    def cell(run: Run) -> str:
        return f"{_cell(run.results[0])}, searched in {run.search_seconds or 0:.1f} s"

    columns = {
        dataset: {"The whole graph": cell(wholes[dataset]), "A proxy": cell(run)}
        for dataset, run in proxies.items()
        if dataset in wholes
    }
    return _table(columns, "Searched on")


def _leads(runs: Runs) -> pd.DataFrame:
    """The verdict's own contrast."""

    def column(run: Run) -> dict[str, str]:
        baselines = [row for row in run.results if row.kind == "baseline" and row.lead]
        best = preferred(baselines) if baselines else None
        return {"Baseline": best.title, "EGAN's lead (95%)": points(best.lead)} if best else {}

    return _table({dataset: column(run) for dataset, run in runs.items()}, "")


def convergence(curves: Mapping[str, Mapping[str, Iterable[Sequence[float]]]]) -> pd.DataFrame:
    """From each dataset's and gradient's searches, the mean validation score in each quarter."""

    def cell(searches: Iterable[Sequence[float]]) -> str:
        means = pd.DataFrame(searches).mean()
        quarters = means.groupby(4 * means.index // len(means))
        return ", ".join(f"{100 * fmean(scores):.1f}" for _, scores in quarters)

    columns = {name: {arm: cell(s) for arm, s in arms.items()} for name, arms in curves.items()}
    return _table(columns, "Variant")


def every(parts: Mapping[str, Runs]) -> dict[str, pd.DataFrame]:
    """By title, some perhaps empty. `parts` holds the finished runs of each part."""
    compared = {**parts["baselines"], **parts["methods"]}
    large = {name: run for name, run in compared.items() if name in paper.TRANSFER}
    graphs = {name: run for name, run in compared.items() if run.task == "graph"}
    nodes = {name: run for name, run in compared.items() if name not in {*large, *graphs}}
    pooling = ["diffpool", "sagpool", "asap"]
    return {
        "Table 2: node tasks": _scores(nodes, [*FAMILIES, "lgcn", "geom_gcn", *_RIVALS], True),
        "Table 3: transfer from a proxy graph": _scores(large, [*_PAIRS, *_RIVALS]),
        "Table 4: graph classification": _scores(graphs, [*FAMILIES, *pooling, *_RIVALS], True),
        "Table 5: seconds of searching": _costs(nodes),
        "Table 6: layer aggregators": _arms(parts["layer-aggregators"]),
        "Table 10: JK on node tasks": _scores(nodes, _PAIRS),
        "Table 12: JK on graph classification": _scores(graphs, _PAIRS),
        "Table 13: GraphNAS in two spaces": _scores(nodes, _SPACES),
        "Leads over the baseline that validation prefers": _leads(compared),
        "Depth": _arms(parts["depth"]),
        "Gradients": _arms(parts["gradient"]),
        "Proxy graphs": _proxies(parts["proxy"], compared),
    }
